"""{{name}} in instructions and typed messages."""

import json

import pytest

from playground.core.loop.variables import filled
from playground.core.phrases import InputError
from tests.person import stranger, words
from tests.standin import calls, says

KEY = "sk-proj-" + "a1B2c3D4e5" * 4


@pytest.fixture
def session(owner, stand_in):
    return owner.new_session(provider=owner.add_provider(stand_in.url), model="small", endpoint="chat")


def values(**named):
    return {f"variable-{name}": value for name, value in named.items()}


def sent(stand_in):
    return [message["content"] for message in stand_in.bodies[-1]["messages"]]


def test_only_what_was_typed_is_filled_and_only_once(owner, stand_in, session):
    owner.edit_tool(session, source="ask")
    owner.save(session, instructions="Speak {{ tone }}.", **values(tone="like {{city}}", city="Oslo"))
    stand_in.will(calls(("get_weather", '{"city": "x"}')), says("{{city}}"), says("Ok"))
    first = owner.run(session, "In {{city}} on {{day}}?", until="waiting")
    owner.post(f"/runs/{first}/0/answer/", **{"slot-0": "{{city}}"})
    owner.wait(session, "complete")
    owner.run(session, "And {{city}}?", after=first, overwrite=1, **values(city="Rome"))
    typed = ["Speak like {{city}}.", "In Oslo on {{day}}?", None, "{{city}}", "{{city}}", "And Rome?"]
    assert sent(stand_in) == typed
    assert "No value These variables were sent as typed: day" in owner.reads(session)


def test_run_again_takes_the_new_value_and_the_first_run_keeps_the_old(owner, stand_in, session):
    stand_in.will(says("A"), says("B"))
    first = owner.run(session, "In {{city}}?", overwrite=1, **values(city="Oslo"))
    owner.run(session, "", again=first, overwrite=1, **values(city="Rome"))
    assert sent(stand_in)[-1] == "In Rome?"
    assert "In Oslo?" in owner.reads(f"{session}?run={first}")


def test_the_editor_appears_with_the_first_variable(owner, session):
    assert "Variables" not in words(owner.save(session, message="Hello").text)
    page = owner.save(session, message="In {{the city}}?").text
    assert 'name="variable-the city"' in page
    assert 'placeholder="No value' in page


def test_imported_braces_are_never_filled(owner, stand_in):
    messages = [{"role": "system", "content": "Keep {{x}}."}, {"role": "user", "content": "Say {{x}}."}]
    opened = owner.post("/doctor/open/", text=json.dumps({"model": "small", "messages": messages}))
    session = opened.headers["HX-Redirect"].split("?")[0]
    owner.save(session, provider=owner.add_provider(stand_in.url), stream=1, **values(x="1"))
    stand_in.will(says("A"), says("B"))
    [imported] = owner.run_ids(session)
    again = owner.run(session, "", again=imported)
    assert sent(stand_in) == ["Keep {{x}}.", "Say {{x}}."]
    owner.run(session, "Now {{x}}.", after=again, overwrite=1, literal_instructions="")
    assert sent(stand_in) == ["Keep 1.", "Say {{x}}.", "A", "Now 1."]


@pytest.mark.parametrize("options", [{}, {"live": 1}])
def test_a_share_hides_a_secret_value_and_a_fork_keeps_the_others(owner, options):
    session = owner.new_session()
    owner.run(
        session,
        "Weather in {{city}}? {{key}} {{password}}",
        overwrite=1,
        **values(city="Oslo", key=KEY, password="hunter2-blue-fox"),
    )
    link, _id = owner.share(session, **options)
    for shown in (link, f"{link}?file", f"{link}?view=request&raw", f"{link}?view=setup"):
        text = stranger(owner.server).get(shown).text
        assert "Oslo" in text
        assert KEY not in text
        assert "hunter2" not in text
    teammate = owner.bring_in()
    fork = teammate.post(f"{link}fork/").url.path
    teammate.run(
        fork,
        "",
        again=teammate.run_ids(fork)[0],
        anyway=1,
        overwrite=1,
        **values(city="Rome", key="k", password="p"),
    )
    assert "Weather in Rome? k p" in teammate.reads(fork)


def test_a_text_cannot_be_filled_beyond_the_limit_of_a_message():
    with pytest.raises(InputError, match="1,000,000 characters"):
        filled("{{a}}" * 100_000, {"a": "x" * 1_000_000})
