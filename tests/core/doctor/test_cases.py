import pytest

from playground.core.doctor.request import check_request, repair_all
from playground.core.findings import accepted
from tests.shared import cases, needs_data, real_traffic


@pytest.mark.parametrize("case", cases("requests"))
def test_a_case_gets_its_verdict_and_one_error_in_its_place(case):
    errors = [f for f in check_request(case["body"], case["endpoint"]) if f.severity == "error"]
    assert len(errors) == (0 if case["expect"]["accepted"] else 1)
    for finding in errors:
        assert f"{finding.at}/".startswith(f"{case['expect']['at']}/")
        assert finding.refusal.message


@pytest.mark.parametrize("case", cases("requests"))
def test_a_case_is_accepted_once_repaired(case):
    assert accepted(check_request(repair_all(case["body"], case["endpoint"]), case["endpoint"]))


@needs_data
def test_no_request_that_openai_accepted_gets_an_error():
    errors = [
        (line, finding.at, finding.rule)
        for line, exchange in enumerate(real_traffic(), 1)
        if exchange["host"] == "api.openai.com"
        for finding in check_request(exchange["request"], exchange["endpoint"])
        if finding.severity == "error"
    ]
    assert errors == []
