"""Numbers are shown and passed on as they were written."""

import json

import pytest

from playground.core import jsontext
from playground.core.doctor.intake import examine
from playground.core.schemas.validation import Validator
from tests.person import words

LONG = "12345678901234567890.5"
NUMBERS = f"[1e2,1.50,-0.0,1E-7,0.1,{LONG}]"
SCHEMA = (
    '{"type":"object","properties":{"city":{},"n":{"type":"array","items":{"type":"number","maximum":1e30}}}}'
)


def test_what_is_read_exactly_is_written_the_same_and_still_counts_as_a_number():
    value = jsontext.parse_exact(NUMBERS)
    assert jsontext.compact(value) == "".join(jsontext.pretty(value).split()) == NUMBERS
    assert value == json.loads(NUMBERS)
    validator = Validator(jsontext.parse_exact(SCHEMA))
    assert validator.faults({"n": value}) == []
    assert [fault.at for fault in validator.faults({"n": jsontext.parse_exact("[1e31]")})] == ["/n/0"]


@pytest.mark.parametrize("pasted_as", ["{}", "curl https://example.test/v1/responses -d '{}'", "body = {}"])
def test_the_doctor_keeps_numbers_through_repair_and_conversion(pasted_as):
    tool = f'{{"type":"function","function":{{"name":"f","parameters":{SCHEMA}}}}}'
    examination = examine(
        pasted_as.format(f'{{"model":"m","input":"Hi","temperature":1.00,"tools":[{tool}]}}')
    )
    assert {finding.rule for finding in examination.findings if finding.refusal} == {"tool-shape"}
    for body in (examination.repaired(), examination.converted("chat").body):
        assert '"maximum":1e30' in jsontext.compact(body)
        assert '"temperature":1.00' in jsontext.compact(body)


def played(owner, **tool):
    session = owner.new_session(play="on")
    owner.edit_tool(session, parameters=SCHEMA, strict="off", **tool)
    run = owner.run(session, until="waiting")
    owner.post(f"/runs/{run}/play/", **{"name-0": "get_weather", "arguments-0": f'{{"n":{NUMBERS}}}'})
    owner.wait(session, "waiting")
    return session, owner.export(session)["runs"][0]["rounds"][0]


def test_the_request_a_calls_card_and_a_mocks_result_keep_numbers(owner):
    session, filed = played(owner, source="mock", mock='{"got": {{n}}}')
    assert '"maximum":1e30' in filed["request"]
    assert filed["record"]["calls"][0]["result"] == f'{{"got": {NUMBERS}}}'
    shown = "".join(words(owner.get(session).text).split())
    assert f'"n":{NUMBERS}' in shown
    assert f'"got":{NUMBERS}' in shown


def test_a_python_tool_gets_floats(owner):
    _session, filed = played(
        owner,
        source="python",
        code="def get_weather(n):\n    return n[0] + n[1] if type(n[0]) is float else 0",
    )
    assert filed["record"]["calls"][0]["result"] == "101.5"


def test_a_pasted_requests_temperature_becomes_the_setting(owner):
    opened = owner.post("/doctor/open/", text='{"model": "m", "input": "Hi", "temperature": 0.70}')
    setup = owner.export(opened.headers["HX-Redirect"])["setup"]
    assert (setup["temperature"], setup["extra_body"]) == ("0.70", "")
