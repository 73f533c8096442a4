"""A fork or an import asks for what was hidden from it, and for nothing else."""

import json

import pytest

from playground.apps.providers.tool_secrets import saved_headers
from playground.apps.runs.models import Session
from tests.person import words
from tests.server import command
from tests.standin import Answer, calls, says

KEY = "sk-proj-0123456789abcdefTYPED"
RULE = "Write [secret] in place of passwords."
ASKED = "A value was hidden for sharing"


@pytest.fixture(params=["fork", "import"])
def hand_over(request, owner):
    if request.param == "fork":
        return lambda session: owner.post(f"{owner.share(session)[0]}fork/").url.path
    return lambda session: owner.import_file(owner.get(f"{session}export/").content)


def session_at(path):
    return Session.objects.get(pk=path.split("/")[2])


def with_mcp_tools(owner):
    """Three tools of one server, and one of another."""
    urls = ["https://mcp.example/a"] * 3 + ["https://mcp.example/b"]
    tools = [
        {"key": f"t{n}", "name": f"tool_{n}", "source": {"kind": "mcp", "url": url}}
        for n, url in enumerate(urls)
    ]
    setup = {"provider": "simulator", "model": "simulator", "tools": tools}
    session = owner.import_file({"format": "fc-playground-session", "version": 2, "setup": setup})
    for tool in tools:
        owner.post(f"{session}tools/{tool['key']}/save/", overwrite=1, allow=1)
    for tool in tools:
        owner.post(f"{session}tools/{tool['key']}/save/", overwrite=1, headers=f"X-Key: owners-{tool['key']}")
    return session


def headers_in(path):
    session = session_at(path)
    return [saved_headers(session.owner, tool.source).get("X-Key") for tool in session.setup.tools]


def test_an_mcp_servers_headers_are_entered_once(owner):
    session = with_mcp_tools(owner)
    assert headers_in(session) == [f"owners-t{n}" for n in range(4)]
    fork = owner.post(f"{owner.share(session)[0]}fork/").url.path
    assert owner.reads(fork).count("Its secret headers were not shared") == 2
    for typed in ("mistyped", "mine"):
        owner.post(f"{fork}tools/t1/save/", overwrite=1, headers=f"X-Key: {typed}")
        assert headers_in(fork) == [typed, typed, typed, None]
    assert owner.reads(fork).count("Its secret headers were not shared") == 1


def test_a_mask_that_was_typed_is_ordinary_text(owner, hand_over):
    session = owner.new_session(instructions=RULE)
    owner.edit_tool(session, mock='{"note": "[secret]"}')
    for path in (session, hand_over(session)):
        run_id = owner.run(path, "Weather in Oslo? Say [secret].")
        assert RULE in owner.get(f"{path}wire/?round={run_id}.0&view=request&raw").text


def test_a_hidden_value_beside_a_typed_mask_is_asked_for_until_it_is_given(owner, hand_over):
    copy = hand_over(hand_over(owner.new_session(instructions=f"{RULE} Use {KEY}")))
    assert ASKED in words(owner.post(f"{copy}run/", message="Hello", anyway=1).text)
    assert owner.run_ids(copy) == []
    assert ASKED in words(owner.save(copy, instructions=f"{RULE} Do use [secret]").text)
    assert ASKED not in words(owner.save(copy, instructions=f"{RULE} Use mine").text)
    owner.run(copy, instructions=f"{RULE} {RULE}", overwrite=1)


def test_a_source_that_is_not_in_use_asks_once_it_is(owner, hand_over):
    session = owner.new_session()
    owner.edit_tool(session, http_url="https://weather.example/?appid=TYPED-query-1")
    copy = hand_over(session)
    assert ASKED not in owner.reads(copy)
    owner.edit_tool(copy, source="http", allow=1)
    assert f"URL: {ASKED}" in owner.reads(copy)


def test_a_hidden_value_in_a_column_is_asked_for(owner, hand_over):
    columns = {"second": {"changes": {"instructions": f"Use {KEY}"}}}
    setup = {"provider": "simulator", "model": "simulator", "columns": columns, "side_by_side": True}
    copy = hand_over(owner.import_file({"format": "fc-playground-session", "version": 2, "setup": setup}))
    assert f"Side by side: {ASKED}" in words(owner.post(f"{copy}run/", message="Hello").text).replace(
        " :", ":"
    )


def test_in_a_file_that_does_not_say_what_was_hidden_every_mask_is_asked_for(owner):
    setup = {"provider": "simulator", "model": "simulator", "instructions": "Use [secret]"}
    assert ASKED in owner.reads(
        owner.import_file({"format": "fc-playground-session", "version": 1, "setup": setup})
    )


def test_a_pending_message_with_a_hidden_value_is_not_sent_unseen(owner, hand_over):
    copy = hand_over(owner.new_session(message_typed=1, message=f"Log in with {KEY}"))
    assert "The message has [secret]" in owner.reads(copy)
    refusal = words(owner.post(f"{copy}run/", message="Log in with [secret]").text)
    assert ("Send anyway" in refusal, "OpenAI would refuse" in refusal, owner.run_ids(copy)) == (
        True,
        False,
        [],
    )
    owner.run(copy, "Log in with mine")


def test_a_conversation_with_a_hidden_value_says_so_before_it_goes_on(owner, hand_over):
    session = owner.new_session()
    owner.run(session, f"Weather in Oslo? Use {KEY}")
    copy = hand_over(session)
    [received] = owner.run_ids(copy)
    owner.post(f"/runs/{received}/restore/")
    assert "The message has [secret]" in words(owner.post(f"{copy}run/", again=received).text)
    refusal = owner.post(f"{copy}run/", message="And Lima?", after=received).text
    assert ("The conversation has [secret]" in words(refusal), owner.run_ids(copy)) == (True, [received])
    owner.run(copy, "And Rome?", after=owner.run(copy, "And Lima?", after=received, anyway=1))
    owner.run(copy, "A new conversation", after="")


def test_a_command_says_that_the_earlier_conversation_has_a_hidden_value(owner):
    session = owner.new_session()
    owner.run(session, f"Weather in Oslo? Use {KEY}")
    done = command("run", "-", "--json", "--message", "And Lima?", stdin=owner.get(f"{session}export/").text)
    assert (json.loads(done.stdout)["outcome"], "conversation has [secret]" in done.stderr) == (
        "complete",
        True,
    )


@pytest.mark.parametrize(("instructions", "paths"), [(RULE, ["/%5Bsecret%5D"]), ("", [])])
def test_a_call_sends_a_mask_only_if_the_model_was_told_to_write_it(owner, stand_in, instructions, paths):
    provider = owner.add_provider(stand_in.url)
    session = owner.new_session(provider=provider, endpoint="chat", instructions=instructions)
    owner.edit_tool(session, source="http", http_url=stand_in.root + "/{{city}}")
    stand_in.will(
        calls(("get_weather", '{"city": "[secret]"}')), *[Answer(["ok"])] * len(paths), says("Done")
    )
    owner.run(session)
    assert [seen.path for seen in stand_in.seen if seen.method == "GET"] == paths
