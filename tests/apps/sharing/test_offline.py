"""An offline file has the views that the server draws, at the cost of what is new in each."""

import json
import random
import re

import pytest

from playground.apps.sharing.offline import page as offline
from playground.apps.sharing.offline import programs, requests
from playground.apps.sharing.offline.growth import in_steps
from playground.apps.workbench.inspector import pane
from playground.apps.workbench.inspector.templatetags import twin
from tests.offline import views_in
from tests.person import words
from tests.standin import Answer, chunk, fails, response, says

# A long one takes several lines of a program.
QUESTIONS = ["Go on.", "Go on.", "Go on.", "日本語 </pre> " * 20, "日本語 </pre> " * 20, "And now?"]


def asks(endpoint, call_id, **extra):
    function = {"name": "get_weather", "arguments": '{"city": "Oslo <b>"}'}
    if endpoint == "responses":
        thought = {"type": "reasoning", "id": f"rs_{call_id}", "summary": [], "encrypted_content": "abc"}
        return response(thought, {"type": "function_call", "call_id": call_id, **function, **extra})
    call = {"index": 0, "id": call_id, "function": function, **extra}
    return Answer([chunk({"tool_calls": [call]}), chunk(ending="tool_calls"), "data: [DONE]\n\n"])


def answers(endpoint, text):
    message = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    return response(message) if endpoint == "responses" else says(text)


def converse(owner, stand_in, session, endpoint, runs, call_id="call_{run}_{step}", **extra):
    for run in runs:
        asked = (asks(endpoint, call_id.format(run=run, step=step), **extra) for step in range(2))
        stand_in.will(*asked, answers(endpoint, f"Answer {run}: 1.50 °C"))
        owner.run(session, QUESTIONS[run], after=owner.run_ids(session)[-1:])


@pytest.fixture(params=["chat", "responses"])
def endpoint(request):
    return request.param


@pytest.fixture
def session(owner, stand_in, endpoint):
    return owner.new_session(provider=owner.add_provider(stand_in.url), model="small", endpoint=endpoint)


def comparable(html):
    """Without the nav, and the links that need a server."""
    html = re.sub(r'<a href="[^"]*&amp;raw.*?</a>', "", html.rpartition("</nav>")[2], flags=re.DOTALL)
    return re.sub(r">\s+<", "><", html).strip()


def assert_as_on_the_server(owner, session):
    preview = owner.preview(session)
    views = views_in(owner.get(f"{preview}offline/").text)
    for name, drawn in views.items():
        place, view, *options = name.split()
        query = dict(zip(("language", "endpoint", "stream"), options, strict=False))
        query |= {"round": place if "." in place else f"{place}.0", "view": view}
        if view != "nav":
            served = owner.http.get(preview, params=query, headers={"HX-Request": "true"}).text
            assert comparable(drawn) == comparable(served), name
    return views


@pytest.fixture
def drawn_whole(monkeypatch):
    """For each series of views, how many were worked out from the whole conversation."""
    counts = []

    def counting(places, whole, step):
        counts.append(0)

        def counted(place):
            counts[-1] += 1
            return whole(place)

        return in_steps(places, counted, step)

    monkeypatch.setattr(requests, "in_steps", counting)
    monkeypatch.setattr(programs, "in_steps", counting)
    return counts


def test_every_view_is_the_servers_and_few_are_drawn_whole(
    owner, stand_in, session, endpoint, drawn_whole, monkeypatch
):
    monkeypatch.setattr(twin, "MOST_LINES", 150)
    for module in (pane, requests):
        monkeypatch.setattr(module, "LONGEST_SHOWN", 1500)
    # Translating leaves each of these out, with a remark.
    extra = {"extra_content": {"signature": "abc"}} if endpoint == "chat" else {}
    converse(owner, stand_in, session, endpoint, range(6), **extra)
    views = assert_as_on_the_server(owner, session)
    assert len(views) == 6 * (3 * 4 + 15)
    assert "parts are not shown here" in "".join(views.values())
    assert max(drawn_whole) <= 4


def test_views_are_the_servers_when_the_conversation_does_more_than_grow(owner, stand_in, session, endpoint):
    converse(owner, stand_in, session, endpoint, range(3), call_id="call_0")
    stand_in.will(fails(400))
    owner.run(session, until="error", after=owner.run_ids(session)[-1])
    other = "responses" if endpoint == "chat" else "chat"
    owner.save(session, endpoint=other, instructions="Be brief.")
    converse(owner, stand_in, session, other, range(1))
    owner.save(session, provider="simulator", model="simulator")
    owner.run(session, both=1, after=owner.run_ids(session)[-1])
    owner.run(session, after=owner.run_ids(session)[-2])
    assert sum(name.endswith(" setup") for name in assert_as_on_the_server(owner, session)) == 8


def test_a_step_that_went_wrong_is_put_right():
    def whole(count):
        return list(range(count))

    def step(view, _last, count):
        return [*view, "wrong" if count == 3 else count - 1]

    assert dict(in_steps(range(6), whole, step)) == {count: whole(count) for count in range(6)}


def test_the_file_grows_in_step_with_the_conversation(owner, stand_in, session, endpoint):
    result = json.dumps([{"id": random.Random(seed).randbytes(100).hex()} for seed in range(100)])
    owner.edit_tool(session, mock=result)
    sizes = []
    for runs in (range(3), range(3, 6)):
        converse(owner, stand_in, session, endpoint, runs)
        page = owner.get(f"{owner.preview(session)}offline/").text
        sizes.append(len(re.search(r'id="pack">([^<]*)', page)[1]))
    assert sum(map(len, views_in(page).values())) > 50 * sizes[1]
    assert sizes[1] < 1.5 * sizes[0]


def test_too_many_rounds_are_refused(owner, monkeypatch):
    monkeypatch.setattr(offline, "MOST_ROUNDS", 1)
    session = owner.new_session()
    owner.run(session)
    assert "at most 1 rounds" in words(owner.http.get(f"{owner.preview(session)}offline/").text)
