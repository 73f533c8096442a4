import json

import pytest

from tests.core.code_export.running import results_in
from tests.toolsets import CLIENT_SEARCH, INVOICE, SEARCH, shop


@pytest.mark.parametrize("changes", [{}, {"state": "chain", "stream": True}, {"endpoint": "chat"}])
def test_a_program_sends_what_the_playground_does(bench, changes):
    bench.compare(shop(SEARCH, **changes), "Get order A-17 and invoice INV-2041, and the weather in Oslo.")
    answered = [json.loads(result)["by"] for result in results_in(bench.bodies[-1])]
    assert answered == ["orders.get", "billing.get", "get_weather"]


def test_a_program_for_chat_completions_keeps_the_two_apart(bench):
    setup = shop(SEARCH)
    # Tools of one namespace need not stand together in a setup.
    setup.tools.append(setup.tools.pop(1))
    assert bench.run(setup, INVOICE, endpoint="chat").returncode == 0
    assert json.loads(results_in(bench.bodies[-1])[0]) == {"by": "billing.get"}


def test_a_program_checks_arguments_against_the_schema_of_the_namespace(bench):
    bench.faults.append("invalid-arguments")
    assert bench.run(shop(), INVOICE).returncode == 0
    assert "invoice_id" in json.loads(results_in(bench.bodies[1])[0])["error"]


def test_a_program_answers_a_client_search(bench):
    done = bench.run(shop(CLIENT_SEARCH), "Find invoice INV-2041.")
    assert done.returncode == 0, done.stderr
    assert [tool["name"] for tool in bench.bodies[1]["input"][-1]["tools"]] == ["billing"]
    assert json.loads(results_in(bench.bodies[-1])[0]) == {"by": "billing.get"}
