import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.doctor.convert import convert
from playground.core.doctor.twin import twin_reply, twin_request
from playground.core.wire.assemble import assemble
from playground.core.wire.conversation import other_endpoint
from tests.core.doctor.bodies import (
    REASONING,
    USER,
    answer,
    call,
    chat,
    nested,
    output,
    responses,
    spoiled,
    turn,
)
from tests.shared import cases, needs_data, real_traffic


def side(twin, endpoint):
    return "\n".join(line.text for row in twin.rows for line in getattr(row, endpoint))


def marked(lines):
    return [line.text.strip() for line in lines if line.differs]


def test_corresponding_parts_share_a_row_and_only_real_differences_are_marked():
    messages = [{"role": "system", "content": "Be brief."}, USER, turn("a", "b"), answer("a"), answer("b")]
    twin = twin_request(chat(messages=messages, tools=[nested(strict=None)], tool_choice="auto"), "chat")
    rows = {str(row.topic): row for row in twin.rows}
    assert list(rows) == [
        *("Model", "Instructions", "Message: user", "Call a", "Call b", "Result a", "Result b"),
        *("Tool weather", "Tool choice", "Setting: store"),
    ]
    assert rows["Model"].reason is rows["Tool choice"].reason is None
    assert marked(rows["Tool weather"].chat) == ['"function": {', '"strict": null']
    assert marked(rows["Tool weather"].responses) == ['"strict": false']
    assert "treats it as off" in str(rows["Tool weather"].reason)
    assert "tool_call_id" in str(rows["Result a"].reason)
    assert rows["Call b"].call_ids == rows["Result b"].call_ids == ("b",)


def test_what_one_format_lacks_has_a_row_with_one_side():
    body = responses(
        REASONING, call("a"), output("a"), previous_response_id="resp_1", text={"verbosity": "low"}
    )
    twin = twin_request(body, "responses")
    assert [str(row.topic) for row in twin.rows if not row.chat] == ["Reasoning", "State"]
    assert len(twin.remarks) == 2


@needs_data
def test_each_side_of_real_traffic_is_its_body_as_pretty_json():
    for exchange in real_traffic():
        body, sent = exchange["request"], exchange["endpoint"]
        twin, other = twin_request(body, sent), other_endpoint(sent)
        assert json.loads(side(twin, sent)) == body
        assert json.loads(side(twin, other)) == convert(body, other).body
        assert side(twin, sent) == json.dumps(json.loads(side(twin, sent)), indent=2, ensure_ascii=False)
        assert all(bool(row.reason) == bool(marked(row.chat + row.responses)) for row in twin.rows)


@given(spoiled, st.sampled_from(["chat", "responses"]))
def test_the_sent_side_is_exact_even_for_a_faulty_request(body, sent):
    assert json.loads(side(twin_request(body, sent), sent)) == body


@pytest.mark.parametrize("case", cases("streams"))
def test_a_reply_reads_the_same_from_either_side(case):
    reply = assemble(case["sse"].encode())[1]
    twin = twin_reply(reply, case["endpoint"])
    for endpoint in ("chat", "responses"):
        again = assemble(side(twin, endpoint).encode())[1]
        assert (again.text, again.usage) == (reply.text, reply.usage)
        assert [call.name for call in again.calls] == [call.name for call in reply.calls]
    assert all(row.chat and row.responses for row in twin.rows if row.call_ids)
