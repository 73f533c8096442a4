import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.person import PASSWORD, eventually, frames_until, stranger
from tests.standin import HOLD, Answer, says


def test_an_invite_has_seats_a_landing_page_and_lets_a_learner_in_by_name(owner, server):
    invite = owner.invite("learner", seats=2, landing=f"{server.url}/doctor/")
    people = [stranger(server) for _ in range(4)]
    for person in people:
        person.token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', person.get(invite).text)[1]
    with ThreadPoolExecutor(4) as pool:
        joined = pool.map(
            lambda person: person.http.post(
                invite, data={"csrfmiddlewaretoken": person.token, "name": f"学生 {id(person)}"}
            ),
            people,
        )
    assert sorted(response.url.path for response in joined) == ["/doctor/", "/doctor/", invite, invite]


def test_a_learner_has_only_the_simulator_and_no_network(owner, stand_in):
    owner.add_provider(
        stand_in.url, offered="on", offered_models="small", daily_tokens=9000, most_output_tokens=100
    )
    learner = owner.bring_in("learner")
    session = learner.new_session()
    learner.run(session)
    assert "Stand-in" not in learner.get(session).text
    learner.post("/providers/add/custom/", expect=404, name="x", base_url=stand_in.url)
    assert "only the Simulator" in learner.edit_tool(session, source="http", http_url=stand_in.root).text


def test_a_member_reaches_a_private_server_only_if_an_admin_allows_it(owner, stand_in):
    member = owner.bring_in()
    provider = member.add_provider(stand_in.url)
    assert "private network" in member.post(f"/providers/{provider}/test/").text
    owner.post("/team/sites/", sites=stand_in.url)
    assert "lists 2 models" in member.post(f"/providers/{provider}/test/").text


def test_removing_someone_ends_their_sockets_links_and_sign_in(owner, server):
    member = owner.bring_in()
    session = member.new_session()
    link, _id = member.share(session)
    with member.watch(session) as socket:
        owner.post(f"/team/people/{member.id}/remove/")
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "never")
    assert (member.get(session).url.path, owner.get(link).status_code) == ("/sign-in/", 404)
    assert stranger(server).submit("/sign-in/", name=member.name, password=PASSWORD).status_code == 422


def test_a_reset_link_works_once_and_a_new_password_signs_other_browsers_out(owner, server):
    member = owner.bring_in()
    link = re.search(r"/enter/[^\"]+", owner.post(f"/team/people/{member.id}/reset/").text)[0]
    again = stranger(server)
    assert again.submit(link).url.path == "/account/"
    assert "too short" in again.post("/account/", expect=422, name=member.name, password="short").text
    again.post("/account/", name=member.name, password="another long phrase")
    assert stranger(server).get(link).url.path == member.get("/sessions/").url.path == "/sign-in/"
    assert (
        stranger(server)
        .submit("/sign-in/", name=member.name.upper(), password="another long phrase")
        .is_success
    )
    again.post("/account/", expect=422, name=member.name, password="yet another phrase", current="wrong")


def test_sign_in_is_throttled_for_that_name_alone(owner, server):
    guessed, other = owner.bring_in(), owner.bring_in()
    for _ in range(5):
        assert (
            "do not match" in stranger(server).submit("/sign-in/", name=guessed.name, password="guess").text
        )
    assert "Too many" in stranger(server).submit("/sign-in/", name=guessed.name, password=PASSWORD).text
    assert stranger(server).submit("/sign-in/", name=other.name, password=PASSWORD).is_success


def test_an_admin_cannot_make_or_manage_admins(owner):
    admin, second = owner.bring_in("admin"), owner.bring_in("admin")
    admin.post("/team/invites/", expect=422, role="admin")
    for person in (second.id, 1):
        admin.post(f"/team/people/{person}/reset/", expect=404)


@pytest.fixture
def offered(owner, stand_in):
    return owner.add_provider(
        stand_in.url,
        key="sk-the-teams-key-1",
        offered="on",
        offered_models="small",
        daily_tokens=3000,
        most_output_tokens=1000,
    )


@pytest.mark.parametrize(
    "setup",
    [
        {"model": "large"},
        {"max_tokens": 2000},
        {"extra_body": '{"n": 9}'},
        {"extra_body": '{"max_tokens": 99999}'},
        {"extra_body": '{"max_tokens": null}'},
        {"extra_body": '{"max_completion_tokens": 99999}'},
        {"extra_body": '{"max_tokens": null, "max_completion_tokens": 10}'},
        {"extra_body": '{"service_tier": "priority"}'},
        {"endpoint": "responses", "extra_body": '{"tools": [{"type": "web_search"}]}'},
        {"endpoint": "responses", "state": "chain"},
    ],
    ids=json.dumps,
)
def test_no_setting_gets_round_an_offer(owner, offered, stand_in, setup):
    member = owner.bring_in()
    session = member.new_session(**{"provider": offered, "model": "small", "endpoint": "chat", **setup})
    member.run(session, anyway=1, until="error")
    assert stand_in.bodies == []


def test_concurrent_runs_cannot_pass_the_allowance_and_what_was_not_used_comes_back(owner, offered, stand_in):
    usage = 'data: {"choices": [], "usage": {"prompt_tokens": 30, "completion_tokens": 12}}\n\n'
    stand_in.will(*[Answer([*says("Hi", HOLD).pieces[:-1], usage])] * 3)
    member = owner.bring_in()
    sessions = [member.new_session("", provider=offered, model="small", endpoint="chat") for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(member.start, sessions))
    eventually(lambda: sorted(map(member.status, sessions)) == ["error"] * 3 + ["running"] * 2)
    stand_in.released.set()
    eventually(lambda: "running" not in map(member.status, sessions))
    assert [body["max_tokens"] for body in stand_in.bodies] == [1000, 1000]
    assert f"{member.name} Stand-in 84 " in owner.reads("/team/")
    seen = (
        member.get("/providers/").text
        + member.get(sessions[0]).text
        + member.get(f"{sessions[0]}wire/?view=code").text
    )
    assert ("2,916 tokens left" in seen, stand_in.root in seen, "teams-key" in seen) == (True, False, False)


def test_a_provider_that_ignores_the_cap_is_cut_off_and_charged(owner, offered, stand_in):
    stand_in.will(says(*["one two three four five six seven eight nine ten "] * 2000))
    member = owner.bring_in()
    session = member.new_session(provider=offered, model="small", endpoint="chat")
    member.run(session, until="truncated")
    assert "went on past the token cap" in member.reads(session)
    member.run(session, "More", until="error")
    assert len(stand_in.bodies) == 1


def test_old_cookies_and_reset_links_die_with_a_removal_or_a_new_role(owner, server):
    member = owner.bring_in()
    owner.post(f"/team/people/{member.id}/remove/")
    owner.post(f"/team/people/{member.id}/remove/", restore=1)
    assert member.get("/sessions/").url.path == "/sign-in/"
    link = re.search(r"/enter/[^\"]+", owner.post(f"/team/people/{member.id}/reset/").text)[0]
    owner.post(f"/team/people/{member.id}/role/", role="admin")
    assert stranger(server).get(link).url.path == "/sign-in/"
