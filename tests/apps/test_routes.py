"""Every URL and socket, tried as each kind of visitor. A new route fails here until it is in the table."""

import re

import pytest
from django.urls import get_resolver
from websockets.exceptions import InvalidStatus

from playground.apps.teams.models import Invite
from playground.apps.tools.models import LibraryTool
from playground.apps.trials.models import Trial
from playground.config.asgi import socket_patterns
from tests.person import Person

ANYONE = {"owner", "teammate", "holder", "stranger"}
# Those who were given the link. A stranger guesses at it.
LINK = {"owner", "teammate", "holder"}
SIGNED_IN = {"owner", "teammate"}
# What belongs to the owner, and what is for admins.
OWNER = {"owner"}
NOBODY = set()

SESSION, RUN, TRIAL = "sessions/<int:session_id>/", "runs/<int:run_id>/", "trials/<int:trial_id>/"
SNAPSHOT, TOOLS, LESSON = f"{SESSION}share/<int:snapshot_id>/", f"{SESSION}tools/", "learn/<str:slug>/"


def under(prefix, names):
    return [prefix + name.removeprefix(".") for name in names.split()]


# In the order in which they are tried: what destroys something comes after what needs it.
TABLE = [
    (ANYONE, ["healthz", "progress/", "language/<slug:code>/", "sign-in/"]),
    (LINK, ["s/<slug:token>/", "t/<slug:token>/", "ws:s/<slug:token>/live/", "join/<slug:token>/"]),
    (NOBODY, ["simulator/v1/<path:path>", "enter/<str:token>/"]),
    (
        SIGNED_IN,
        ["", "account/", "shelf/", "sessions/", "sessions/new/", "sessions/import/", "s/<slug:token>/fork/"],
    ),
    (SIGNED_IN, [*under("doctor/", ". check/ open/"), *under("providers/", ". add/<slug:preset>/ token/")]),
    (
        SIGNED_IN,
        ["learn/", "learn/comparison/", *under(LESSON, ". check/ draft/ task/ start-over/"), "trials/"],
    ),
    (OWNER, ["compare/", "learn/progress/", "trials/new/", f"ws:{SESSION}live/"]),
    (OWNER, under("providers/<slug:key>/", "test/ models/ check/ check/start/ check/cancel/")),
    (OWNER, under(RUN, "edit/ go-on/ restore/ play/ retry/ <int:position>/answer/ case/")),
    (OWNER, [f"{TOOLS}<slug:key>/files/", f"{SESSION}trial/"]),
    (OWNER, under(SNAPSHOT, ". live/ link/ offline/")),
    (
        OWNER,
        under(TOOLS, ". preview/ add/ mcp/connect/ mcp/add/ <slug:key>/ <slug:key>/save/ <slug:key>/delete/"),
    ),
    (OWNER, under(TRIAL, ". progress/ share/ cases/ cases/change/ variants/ variants/change/ settings/")),
    (OWNER, under(TRIAL, "start/ cancel/ resume/ copy/ delete/")),
    (OWNER, under("team/", ". invites/ invites/<int:invite_id>/revoke/ sites/")),
    (OWNER, under("team/people/<int:user_id>/", "role/ reset/ remove/")),
    (
        OWNER,
        under(
            SESSION,
            ". rename/ setup/ save/ run/ write/ stop/ attachments/ wire/ pin/ duplicate/ export/ share/",
        ),
    ),
    (OWNER, ["links/<int:link_id>/revoke/", *under("library/<int:tool_id>/", "shelf/ delete/")]),
    (
        OWNER,
        [*under("providers/<int:provider_id>/", ". delete/"), *under(SESSION, "delete/ restore/ destroy/")],
    ),
    (SIGNED_IN, ["sign-out/"]),
]


def routes_of(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        yield from routes_of(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]


def test_every_route_is_in_the_table():
    routes = [*routes_of(get_resolver().url_patterns), *routes_of(socket_patterns, "ws:")]
    assert sorted(routes) == sorted(route for _allowed, listed in TABLE for route in listed)


@pytest.fixture
def world(owner, stand_in):
    provider, session = owner.add_provider(stand_in.url), owner.new_session()
    run_id = owner.run(session)
    owner.edit_tool(session, shelve=1)
    live, link_id = owner.share(session, live=1)
    owner.post(f"/runs/{run_id}/case/")
    trial = Trial.objects.get().pk
    owner.post(f"/trials/{trial}/start/")
    shared_trial = re.search(r"/t/([\w-]+)/", owner.post(f"/trials/{trial}/share/").text)[1]
    people = {
        "teammate": owner.bring_in(),
        "holder": Person(owner.server, False),
        "stranger": Person(owner.server, False),
        "owner": owner,
    }
    values = {
        "session_id": session.split("/")[2],
        "run_id": run_id,
        "position": 0,
        "provider_id": provider,
        "key": provider,
        "user_id": owner.bring_in("learner").id,
        "trial_id": trial,
        "link_id": link_id,
        "tool_id": LibraryTool.objects.get().pk,
        "preset": "custom",
        "code": "en",
        "path": "models",
        "token": live.split("/")[2],
        "slug": re.search(r'href="/learn/(?!comparison|progress)([\w-]+)/"', owner.get("/learn/").text)[1],
    }
    tokens = {"t": shared_trial, "join": owner.invite("learner", seats=9).split("/")[2]}
    values["invite_id"] = Invite.objects.get(token=tokens["join"]).pk
    values["snapshot_id"] = owner.preview(session).split("/")[4]
    return people, values, tokens


def is_let_in(person, path, values):
    if path.startswith("/ws:"):
        try:
            with person.watch("/" + path[4:].removesuffix("live/")):
                return True
        except InvalidStatus:
            return False
    query = {"run": [values["run_id"]] * 2} if path == "/compare/" else {}
    # With a valid CSRF token, so that only the check of who they are can turn them away.
    form = {"session": values["session_id"]}
    if "X-CSRFToken" not in person.http.headers:
        person.http.headers["X-CSRFToken"] = re.search(
            r'csrfmiddlewaretoken" value="(\w+)"', person.get("/sign-in/").text
        )[1]
    answers = [person.http.get(path, params=query, follow_redirects=False)]
    if not answers[0].is_success:
        answers.append(person.http.post(path, data=form, follow_redirects=False))
    assert all(answer.status_code < 500 for answer in answers), path
    sent_away = [answer.headers.get("location", "").startswith("/sign-in/?") for answer in answers]
    return any(
        answer.status_code not in (401, 403, 404, 405) and not away
        for answer, away in zip(answers, sent_away, strict=True)
    )


def test_each_route_lets_in_exactly_whom_it_should(world):
    people, values, tokens = world
    wrong = {}
    for allowed, routes in TABLE:
        for route in routes:
            known = values | {"token": tokens.get(route.split("/")[0], values["token"])}
            known |= {"key": "get-weather"} if route.startswith(TOOLS) else {}
            if route.endswith("destroy/"):
                people["owner"].post(f"/sessions/{values['session_id']}/delete/")
            let_in = set()
            for name, person in people.items():
                filled = known | ({"token": "a-guess"} if name == "stranger" else {})
                if is_let_in(
                    person,
                    "/" + re.sub(r"<\w+:(\w+)>", lambda found, filled=filled: str(filled[found[1]]), route),
                    values,
                ):
                    let_in.add(name)
            if let_in != allowed:
                wrong[route] = let_in
    assert not wrong, str(wrong)
