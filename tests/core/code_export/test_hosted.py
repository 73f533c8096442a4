import pytest

from playground.core.loop.from_request import hosted_tool
from tests.core.loop.driving import weather
from tests.hosted_items import APPROVAL, SHELL, WEB_SEARCH, message
from tests.standin import response

RAN = {"type": "shell_call_output", "call_id": "call_sh", "output": []}


@pytest.mark.parametrize("with_function", [True, False])
def test_a_program_stops_at_an_item_that_awaits_the_client(bench, stand_in, with_function):
    setup = weather(endpoint="responses")
    setup.tools = [*setup.tools[:with_function], hosted_tool({"type": "shell"})]
    stand_in.will(response(APPROVAL), response(WEB_SEARCH, SHELL, RAN, message("Done.")))
    stopped, finished = (bench.run(setup, OPENAI_BASE_URL=stand_in.url) for _answer in range(2))
    assert (stopped.returncode, finished.returncode) == (1, 0)
    assert "waits for an answer to mcp_approval_request" in stopped.stderr
    assert [body["tools"][-1] for body in stand_in.bodies] == [{"type": "shell"}] * 2
