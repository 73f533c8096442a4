import json

import pytest

from playground.core.doctor.convert import convert
from playground.core.doctor.request import check_request
from playground.core.doctor.twin import twin_request
from playground.core.loop.from_request import setup_from
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.verdicts import judge_call
from playground.core.phrases import InputError
from playground.core.session_file.upgrade import conversations
from playground.core.trials.cases import case_from
from playground.core.trials.grading import grade
from playground.core.trials.obstacles import gradable
from playground.core.wire.assemble import assemble
from playground.core.wire.conversation import Call, Origin
from playground.core.wire.requests import read_request, write_request
from tests.core.loop.driving import Conversation, served_by, simulator
from tests.shared import needs_data, real_traffic
from tests.standin import response
from tests.toolsets import INVOICE, SEARCH, function, shop, toolset

RESPONSES = Origin("responses")
ODD = {
    "type": "namespace",
    "name": "odd",
    "description": "",
    "x": 1,
    "tools": [function("get", "Get.", "id")],
}


def call(namespace, name, **arguments):
    return {
        "type": "function_call",
        "call_id": "c1",
        "namespace": namespace,
        "name": name,
        "arguments": json.dumps(arguments),
    }


def key_of(setup, name):
    return next(tool.key for tool in setup.tools if tool.full_name == name)


@pytest.mark.parametrize(
    "tools", [toolset(), toolset(SEARCH), [ODD], [function("a", "A.", "b", defer_loading=False)]]
)
def test_tools_are_sent_again_as_they_came(tools):
    request = read_request({"model": "m", "tools": tools}, RESPONSES)
    for version in (request, make_plan(setup_from(request, "responses")).request):
        assert write_request(version, RESPONSES).body["tools"] == tools


@pytest.mark.parametrize("search", [None, SEARCH])
@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("changes", [{}, {"state": "chain"}, {"endpoint": "chat"}])
async def test_each_get_is_answered_by_its_own_source(search, stream, changes):
    talk = Conversation(simulator(), shop(search, stream=stream, **changes))
    for said, name in ((INVOICE, "billing.get"), ("Get order A-17.", "orders.get")):
        assert await talk.say(said) == "complete"
        (record,) = talk.rounds[0].calls
        assert (record.call.full_name, json.loads(record.result), talk.rounds[0].ignored) == (
            name,
            {"by": name},
            [],
        )


async def test_a_conversation_can_change_endpoints():
    talk = Conversation(simulator(), shop(SEARCH))
    for endpoint, said in (("chat", INVOICE), ("responses", "Get order A-17."), ("chat", "Thanks")):
        talk.setup.endpoint = endpoint
        assert await talk.say(said) == "complete"
    replayed = [item for item in talk.requests[-2]["input"] if item.get("type") == "function_call"]
    assert [(item["namespace"], item["name"]) for item in replayed] == [("billing", "get"), ("orders", "get")]
    calls = [each for message in talk.requests[-1]["messages"] for each in message.get("tool_calls", [])]
    assert [each["function"]["name"] for each in calls] == ["billing__get", "orders__get"]
    said = "; ".join(map(str, talk.rounds[0].left_out))
    assert all(
        part in said
        for part in ("orders, billing", "billing.get → billing__get", "defer_loading", "tool_search")
    )


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
@pytest.mark.parametrize("choice", ["named", "allowed_required"])
async def test_tool_choice_tells_the_two_apart(endpoint, choice):
    setup = shop(endpoint=endpoint, choice=choice)
    setup.forced, setup.allowed = key_of(setup, "orders.get"), [key_of(setup, "orders.get")]
    talk = Conversation(simulator(), setup)
    assert await talk.say(INVOICE) == "complete"
    assert [record.call.full_name for record in talk.rounds[0].calls] == ["orders.get"]
    other = Call("c", "get", '{"invoice_id": "1"}', namespace="billing")
    assert "did not allow billing.get" in str(judge_call(other, talk.plan.request).rejection)


@pytest.mark.parametrize(
    ("namespace", "name", "cause"),
    [
        ("billing", "get", "do not fit"),
        ("crm", "get", "No tool"),
        ("", "get", "No tool"),
        ("", "orders.get", "No tool"),
        ("billing", "cancel_order", "No tool"),
    ],
)
def test_a_call_is_held_to_the_tool_of_its_own_namespace(namespace, name, cause):
    made = Call("c", name, '{"order_id": "1"}', namespace=namespace, origin=RESPONSES)
    assert cause in str(judge_call(made, make_plan(shop()).request).rejection)


def test_allowed_tools_may_list_a_whole_namespace():
    choice = {"type": "allowed_tools", "mode": "auto", "tools": [{"type": "namespace", "name": "orders"}]}
    allowed = read_request({"tool_choice": choice}, RESPONSES).tool_choice
    assert list(map(allowed.allows, ("orders.get", "billing.get", "orders"))) == [True, False, False]


def test_only_tools_of_one_namespace_must_differ_in_name():
    setup = shop()
    setup.tool(key_of(setup, "billing.get")).namespace = " orders "
    with pytest.raises(SetupError, match=r"also named orders\.get"):
        make_plan(setup)


@pytest.mark.parametrize("state", ["replay", "chain"])
@pytest.mark.parametrize("later", [False, True])
async def test_a_tool_that_only_a_search_brought_can_be_called(stand_in, state, later):
    found = {"type": "tool_search_output", "execution": "server", "tools": [ODD]}
    talk = Conversation(served_by(stand_in), shop(SEARCH, state=state, stream=True))
    if later:
        stand_in.will(response(found, call(None, "get_time", city="Oslo"), store=True))
    stand_in.will(response(*([] if later else [found]), call("odd", "get", id="1"), store=True))
    assert await talk.say(INVOICE) == "waiting"
    assert [(record.rejection, record.state) for record in talk.rounds[-1].calls] == [(None, "asking")]


def test_flat_names_are_valid_and_never_take_another_tools():
    long = "n" * 70
    spaces = ("a.b", "a_b", f"{long}1", f"{long}2")
    tools = [
        {"type": "namespace", "name": name, "description": "", "tools": [function("get", name, "x")]}
        for name in spaces
    ]
    choice = {"type": "function", "name": "a_b.get"}
    body = {
        "model": "m",
        "input": "Hi",
        "tools": [*tools, function("a_b__get", "top", "x")],
        "tool_choice": choice,
    }
    flat = convert(body, "chat").body
    names = {tool["function"]["description"]: tool["function"]["name"] for tool in flat["tools"]}
    assert (len(set(names.values())), names["top"]) == (5, "a_b__get")
    assert flat["tool_choice"]["function"]["name"] == names["a_b"]
    assert check_request(flat, "chat") == []


def test_the_doctor_says_what_tool_choice_cannot_reach():
    def found(search, choice):
        body = {"model": "m", "input": "Hi", "tools": toolset(search), "tool_choice": choice}
        return [(finding.severity, finding.rule) for finding in check_request(body, "responses")]

    reference = {"type": "function", "name": "orders.get"}
    assert found(None, reference) == []
    assert found(None, reference | {"name": "get"}) == [("error", "unknown-choice")]
    assert found(SEARCH, reference) == [("warning", "choice-deferred")]
    assert found(None, {"type": "allowed_tools", "mode": "auto", "tools": [reference]}) == [
        ("warning", "choice-deferred")
    ]


def test_the_twin_view_sets_each_tool_beside_its_flat_twin():
    body = {"model": "m", "input": "Hi", "tools": toolset(SEARCH)}
    rows = twin_request(body, "responses").rows
    assert json.loads("".join(line.text for row in rows for line in row.responses)) == body
    by_topic = {str(row.topic): row for row in rows}
    assert "billing__get" in "".join(line.text for line in by_topic["Tool billing.get"].chat)
    assert "deferred" in str(by_topic["Tool billing.get"].reason)
    assert "Only Responses has namespaces" in str(by_topic["Namespace billing"].reason)
    assert "Only Responses has tool search" in str(by_topic["Tool tool_search"].reason)


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
async def test_a_case_expects_a_tool_by_its_full_name(endpoint):
    talk = Conversation(simulator(), shop(SEARCH, endpoint=endpoint))
    ending = await talk.say(INVOICE)
    right, wrong, bare = (
        case_from({"message": INVOICE, "tools": name}) for name in ("billing.get", "orders.get", "get")
    )
    assert [grade(case, talk.rounds, ending).verdict for case in gradable([right, wrong], [talk.plan])] == [
        "passed",
        "failed",
    ]
    with pytest.raises(InputError, match=r"orders\.get, billing\.get"):
        gradable([bare], [talk.plan])


def test_a_call_of_version_1_keeps_its_namespace():
    old = {
        "type": "call",
        "call_id": "c",
        "name": "get",
        "arguments": "",
        "extra": {"id": "fc", "namespace": "crm"},
    }
    new = old | {"namespace": "crm", "extra": {"id": "fc"}}
    for version in (old, new):
        upgraded = conversations.round_({"reply": {"items": [version]}, "calls": [{"call": version}]})
        assert upgraded == {"reply": {"items": [new]}, "calls": [{"call": new}]}


@needs_data
def test_recorded_calls_in_a_namespace_are_valid():
    judged = []
    for exchange in real_traffic():
        if exchange["endpoint"] == "responses" and '"namespace": "' in json.dumps(exchange["response"]):
            request = read_request(exchange["request"], RESPONSES)
            judged += (
                judge_call(each, request)
                for each in assemble(json.dumps(exchange["response"]).encode())[1].calls
            )
    assert len(judged) >= 5
    assert [record.rejection for record in judged] == [None] * len(judged)


def test_allowed_tools_with_none_ticked_says_where_to_tick_them():
    setup = shop()
    setup.choice = "allowed_auto"
    with pytest.raises(SetupError, match="Allowed column"):
        make_plan(setup)
