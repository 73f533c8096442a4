import html
import re
import sqlite3
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from tests.offline import offline_text
from tests.person import Person, frames_until
from tests.standin import HOLD, Answer, calls, fails, says


@pytest.fixture
def stranger(server):
    return Person(server, signed_in=False)


def test_a_snapshot_is_frozen_until_it_is_updated_and_holds_one_conversation(owner, stranger):
    session = owner.new_session()
    owner.run(session, "A private attempt", overwrite=1, message_typed=1)
    first = owner.run(session, "Weather in Oslo?")
    owner.post(f"{session}rename/", title="Shown")
    owner.save(session, message_typed=1, message="A private draft")
    link, link_id = owner.share(session)
    owner.run(session, "And Lima?", after=first, overwrite=1, instructions="Later words")
    seen = stranger.get(link).text + stranger.get(f"{link}?file").text
    assert "Oslo" in seen
    assert not re.search("private (attempt|draft)|Lima|Later words", seen)
    owner.post(f"{owner.preview(session)}link/", update=link_id)
    assert "Lima" in stranger.get(link).text
    owner.post(f"/links/{link_id}/revoke/")
    assert stranger.get(link).status_code == 404


def test_a_link_can_be_for_members_and_can_expire(owner, stranger, server):
    session, member = owner.new_session(), owner.bring_in()
    owner.run(session)
    link, link_id = owner.share(session, audience="shelf", days=1)
    assert (stranger.get(link).url.path, member.get(link).status_code) == ("/sign-in/", 200)
    assert link in member.get("/shelf/").text
    with closing(sqlite3.connect(server.folder / "data" / "playground.sqlite3")) as database, database:
        database.execute("UPDATE sharing_link SET expires_at = datetime('now') WHERE id = ?", [link_id])
    assert (member.get(link).status_code, link in member.get("/shelf/").text) == (404, False)


def test_a_fork_goes_on_but_its_http_tool_waits_to_be_allowed(owner, stand_in):
    stand_in.will(Answer(["warm"]), Answer(["cold"]))
    session, admin = owner.new_session(), owner.bring_in("admin")
    owner.edit_tool(
        session, source="http", http_url=stand_in.root + "/{{city}}", headers="X-Key: owners-header-1"
    )
    owner.run(session, "Weather in Oslo?")
    fork = admin.post(f"{owner.share(session)[0]}fork/").url.path
    [forked] = admin.run_ids(fork)
    assert stand_in.root in admin.post(f"{fork}run/", message="And Lima?", after=forked).text
    assert len(stand_in.seen) == 1
    admin.edit_tool(fork, allow=1, headers="")
    admin.run(fork, "And Lima?", after=forked)
    assert (stand_in.seen[1].path, "x-key" in stand_in.seen[1].headers) == ("/Lima", False)


def test_a_live_link_streams_without_buttons_and_revoking_it_closes_its_sockets(owner, stranger, stand_in):
    stand_in.will(says("Watch this", HOLD))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    link, link_id = owner.share(session, live=1)
    with stranger.watch(link) as socket:
        owner.start(session)
        frames = frames_until(socket, "Watch this")
        owner.post(f"{session}stop/")
        assert "<button" not in frames + frames_until(socket, "status stopped")
        owner.post(f"/links/{link_id}/revoke/")
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "never")


def test_no_planted_secret_is_in_any_share_export_page_frame_log_or_the_database(start_server, stand_in):
    server = start_server(OPENAI_API_KEY="PLANTED-environment-1", OPENAI_BASE_URL=stand_in.url)
    owner, stranger = Person(server), Person(server, signed_in=False)
    host = stand_in.root.removeprefix("http://")
    echo = f"PLANTED-key-1 PLANTED-header-1 at {stand_in.url}"
    tool_echo = Answer(["PLANTED-tool-1 TYPED-query-1 TYPED-body-01"])
    stand_in.will(fails(401, echo), calls(("get_weather", '{"city": "Oslo"}')), tool_echo, says("Done"))
    provider = owner.add_provider(stand_in.url, key="PLANTED-key-1", headers="X-Team: PLANTED-header-1")
    session = owner.new_session(
        provider=provider, endpoint="chat", extra_body='{"metadata": {"api_key": "TYPED-extra-1"}}'
    )
    url = (
        stand_in.root.replace("127.0.0.1", "localhost")
        + "/hook/TYPED1a2B3c4D5e6F7g8H9i0/{{city}}?api_key=TYPED-query-1&key=TYPED"
    )
    owner.edit_tool(
        session,
        source="http",
        http_method="POST",
        effects_shown="http",
        http_url=url,
        http_body='{"token": "TYPED-body-01"}',
        headers="X-Key: PLANTED-tool-1",
    )
    live, _id = owner.share(session, live=1)
    with stranger.watch(live) as watching, owner.watch(session) as own:
        run_id = owner.run(session, until="error")
        owner.post(f"/runs/{run_id}/retry/")
        shared, own_frames = frames_until(watching, "status complete"), frames_until(own, "status complete")
    assert stand_in.seen[2].headers["x-key"] == "PLANTED-tool-1"

    snapshot, _id = owner.share(session)
    member = owner.bring_in()
    fork = member.post(f"{snapshot}fork/").url.path
    shared += owner.get(f"{session}export/").text + offline_text(owner, owner.preview(session))
    shared += (
        member.get(fork).text
        + member.get(f"{fork}tools/get-weather/").text
        + member.get(f"{fork}export/").text
    )
    for link in (live, snapshot):
        page = stranger.get(link).text
        shared += page + stranger.get(f"{link}?file").text
        for place in set(re.findall(r"round=(\d+\.\d+)", page)):
            for view in (
                "twin",
                "request",
                "reply",
                "stream",
                "code",
                "setup",
                "request&raw",
                "reply&raw",
                "code&raw",
            ):
                response = stranger.get(f"{link}?round={place}&view={view}")
                assert response.is_success
                shared += response.text
    assert "[secret]" in shared
    assert re.findall(rf".{{30}}(?:PLANTED|TYPED|{host}).{{20}}", html.unescape(shared)) == []
    own_pages = "".join(
        owner.get(path).text
        for path in (session, f"{session}tools/get-weather/", "/providers/", f"/providers/{provider}/")
    )
    stored = b"".join(path.read_bytes() for path in (server.folder / "data").glob("playground.*"))
    assert "PLANTED" not in own_pages + own_frames + server.log + stored.decode("latin-1")


def test_a_credential_that_is_a_word_or_short_is_masked_in_its_place_and_nowhere_else(owner, stranger):
    session = owner.new_session(extra_body='{"metadata": {"password": "hunter2"}}')
    owner.edit_tool(session, http_url="https://example.com/?key=function", http_body='{"key": "get_weather"}')
    owner.run(session)
    link, _id = owner.share(session)
    file = stranger.get(f"{link}?file")
    assert "hunter2" not in file.text + stranger.get(link).text
    [tool] = owner.export(owner.import_file(file.content))["setup"]["tools"]
    assert (tool["name"], tool["other_sources"][0]["url"]) == (
        "get_weather",
        "https://example.com/?key=[secret]",
    )


def test_a_fork_of_a_chained_conversation_goes_on(owner):
    session, member = owner.new_session(state="chain"), owner.bring_in()
    owner.run(session)
    fork = member.post(f"{owner.share(session)[0]}fork/").url.path
    member.run(fork, "And Lima?", after=member.run_ids(fork)[0])
    assert "previous_response_id" not in member.export(fork)["runs"][1]["rounds"][0]["request"]


def test_an_error_inside_a_stream_does_not_give_away_the_providers_address(owner, stand_in):
    stand_in.will(Answer([f'data: {{"error": {{"message": "upstream {stand_in.url} failed"}}}}\n\n']))
    session = owner.new_session(provider=owner.add_provider(stand_in.url))
    owner.run(session, until="error")
    assert "upstream http://[secret]/v1 failed" in owner.get(session).text
