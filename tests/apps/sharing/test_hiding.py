"""What is hidden when a session leaves, how its owner is told, and what its receiver is asked for."""

import html
import json
import re

import pytest

from tests.offline import offline_text
from tests.person import frames_until, stranger, words
from tests.server import command
from tests.standin import Answer, calls, says

KEY = "sk-proj-0123456789abcdefTYPED"
UUID = "3f2b8c1e-7a4d-4e9b-b1c6-5d8f0a2e9c47"


def spelled_out(text):
    deltas = [{"content": text[at : at + 3]} for at in range(0, len(text), 3)]
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    events = (f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\n" for choice in choices)
    return Answer([*events, "data: [DONE]\n\n"])


def joined(text):
    """As someone would put it together who wants the secret."""
    plain = html.unescape(text).replace("\\", "")
    return plain + "".join(re.findall(r'"content": ?"([^"]*)"', plain)) + re.sub("<[^>]*>", "", plain)


def test_a_header_without_a_credentials_name_leaves_live_traffic_alone(owner, stand_in):
    stand_in.will(calls(("get_weather", '{"city": "WeatherBot2027"}')), says("Done"))
    provider = owner.add_provider(stand_in.url, headers="X-Title: WeatherBot2027")
    session = owner.new_session(provider=provider, endpoint="chat")
    owner.run(session)
    assert "[secret]" not in owner.get(session).text
    assert "WeatherBot2027" in json.dumps(stand_in.seen[1].body)
    assert "WeatherBot2027" not in owner.get(f"{session}export/").text


def test_ordinary_data_is_exported_as_it_is_and_at_once(owner, stand_in):
    host = stand_in.root.removeprefix("http://")
    owner.add_provider(stand_in.url)
    session, message = owner.new_session(), f"Is {UUID} on {host}? See temperature_max_24h"
    url = f"https://example.com/stations/{UUID}?key=temperature_max_24h"
    owner.edit_tool(session, source="mock", http_url=url)
    owner.run(session, message)
    exported = owner.get(f"{session}export/?review")
    assert "attachment" in exported.headers["content-disposition"]
    assert (message in exported.text, url in exported.text, "[secret]" in exported.text) == (
        True,
        True,
        False,
    )


def test_a_typed_key_is_listed_and_reaches_nobody_though_the_model_spells_it_out(owner, server, stand_in):
    stand_in.will(spelled_out(f"You said {KEY} and token=ab12 there."))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    owner.edit_tool(session, source="mock", code='PASSWORD = "swordfish"')
    reader, (live, _id) = stranger(server), owner.share(session, live=1)
    with reader.watch(live) as socket:
        run_id = owner.run(session, f"Please look up the weather for me with this: {KEY}")
        shown = frames_until(socket, "status complete")
    for link in (live, owner.share(session)[0]):
        page = reader.get(link).text
        place = re.search(r"round=(\d+\.0)", page)[1]
        views = ("reply", "reply&raw", "stream", "request", "twin", "code", "setup")
        shown += page + "".join(reader.get(f"{link}?round={place}&view={view}").text for view in views)
        shown += reader.get(f"{link}?file").text
        assert "You said [secret] and token=[secret] there." in page
    preview = owner.preview(session)
    shown += offline_text(owner, preview)
    assert re.findall(r".{20}(?:sk-proj|TYPED|swordfish|=ab12).{20}", joined(shown)) == []
    for path in (preview, f"{preview}live/?run={run_id}", f"{session}export/?review"):
        listed = owner.reads(path)
        assert "3 values are hidden" in listed
        assert "A key, from a message" in listed
        assert "The value of PASSWORD, from the tool get_weather" in listed


def test_a_snapshot_does_not_take_its_title_from_a_conversation_that_stays_private(owner, server):
    session = owner.new_session()
    owner.post(f"{session}rename/", title="")
    owner.run(session, "My private question")
    owner.run(session, "Weather in Oslo?", after="")
    preview, (link, _id) = owner.preview(session), owner.share(session, audience="shelf")
    assert "Its title is “Weather in Oslo?”" in owner.reads(preview)
    pages = (link, f"{link}?file", "/shelf/", f"{preview}offline/")
    assert [path for path in pages if "private question" in owner.get(path).text] == []


@pytest.fixture
def with_secrets(owner, stand_in):
    session = owner.new_session(extra_body='{"metadata": {"api_key": "TYPED-extra-1"}}')
    url = f"{stand_in.root}/weather?appid=TYPED-query-1"
    owner.edit_tool(session, source="http", http_url=url, headers="X-Key: TYPED-header-1")
    return session


def test_a_fork_asks_for_each_hidden_value_before_it_runs(owner, with_secrets, stand_in):
    stand_in.will(Answer(["sunny"]))
    fork = owner.post(f"{owner.share(with_secrets)[0]}fork/").url.path
    owner.edit_tool(fork, allow=1)
    asked = owner.post(f"{fork}run/", message="Weather in Oslo?").text + owner.get(fork).text
    assert (owner.run_ids(fork), stand_in.seen) == ([], [])
    assert "Extra body: A value was hidden" in words(asked).replace(" :", ":")
    editor = owner.reads(f"{fork}tools/get-weather/")
    assert "URL: A value was hidden" in editor
    assert "Its secret headers were not shared: X-Key" in editor
    owner.save(fork, extra_body="")
    owner.edit_tool(fork, http_url=f"{stand_in.root}/weather?appid=mine", headers="X-Key: mine-too")
    owner.run(fork, "Weather in Oslo?")
    assert (stand_in.seen[0].path, stand_in.seen[0].headers["x-key"]) == ("/weather?appid=mine", "mine-too")


def test_a_command_names_the_hidden_values_and_sends_nothing(owner, with_secrets, stand_in):
    done = command("run", "-", "--allow-network", stdin=owner.get(f"{with_secrets}export/").text)
    assert (done.returncode != 0, stand_in.seen) == (True, [])
    assert all(
        name in done.stderr for name in ("extra_body: A value was hidden", "URL: A value was hidden", "X-Key")
    )


def test_a_call_never_carries_the_mask_to_a_server(owner, stand_in):
    stand_in.will(calls(("get_weather", '{"city": "[secret]"}')), says("Done"))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    owner.edit_tool(session, source="http", http_url=stand_in.root + "/weather?city={{city}}")
    owner.run(session)
    assert "Nothing was sent" in owner.reads(session)
    assert [seen.path for seen in stand_in.seen] == ["/v1/chat/completions"] * 2


def test_a_command_does_not_send_a_message_again_that_lost_a_value(owner):
    session = owner.new_session()
    owner.run(session, f"Weather in Oslo? Use {KEY}")
    exported = json.dumps(owner.export(session) | {"message": ""})
    assert "Give your own with --message" in command("run", "-", stdin=exported).stderr
    assert command("run", "-", "--message", "Weather in Lima?", stdin=exported).returncode == 0


def test_a_live_viewer_does_not_see_the_key_in_a_waiting_calls_address(owner, server, stand_in):
    session = owner.new_session()
    url = f"{stand_in.root}/weather?appid=TYPED-query-1"
    owner.edit_tool(session, source="http", http_method="POST", http_url=url)
    reader, (live, _id) = stranger(server), owner.share(session, live=1)
    with reader.watch(live) as socket:
        owner.run(session, until="waiting")
        assert "TYPED" not in frames_until(socket, "status waiting") + reader.get(live).text
