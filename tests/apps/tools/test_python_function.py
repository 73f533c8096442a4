"""Which function of its code answers a tool's calls."""

import re

import pytest

from playground.apps.runs.models import Session
from playground.apps.tools.models import LibraryTool
from tests.person import words

CODE = '''def get_weather(city: str):
    """Get the weather in a city."""
    return "Fog in " + _tidy(city)

def _tidy(city):
    return city.upper()
'''


def last_tool(session):
    return Session.objects.get(pk=session.split("/")[2]).setup.tools[-1]


def tried(owner, session, **fields):
    path = f"{session}tools/{last_tool(session).key}/save/"
    return words(owner.post(path, overwrite=1, sample='{"city": "Oslo"}', **{"try": "1"}, **fields).text)


@pytest.mark.parametrize("head", ["", '@tool("other")\n', '@function_tool(name_override="get-it")\n'])
def test_a_pasted_function_stays_the_tool_under_any_name(owner, head):
    session = owner.new_session()
    owner.post(f"{session}tools/add/", paste=head + CODE)
    assert last_tool(session).name != "get_weather"
    assert "Fog in OSLO" in tried(owner, session)
    assert "Fog in OSLO" in tried(owner, session, name="_tidy")


def test_a_typed_function_stays_the_tool_through_a_rename_the_library_and_a_file(owner):
    session = owner.new_session()
    owner.edit_tool(session, source="python", code=CODE, shelve=1)
    assert "Fog in OSLO" in tried(owner, session, name="forecast")
    assert "Fog in OSLO" in tried(owner, owner.import_file(owner.export(session)))
    other = owner.new_session()
    owner.post(f"{other}tools/add/", library=LibraryTool.objects.get().pk)
    assert last_tool(other).name == "get_weather_2"
    assert "Fog in OSLO" in tried(owner, other)


def test_of_several_functions_none_is_guessed(owner):
    session = owner.new_session()
    owner.edit_tool(session, source="python", code=CODE.replace("get_weather", "look_up"))
    said = "The code has no function named get_weather. Choose which one answers the call: look_up, _tidy."
    assert said in tried(owner, session)
    assert said in words(owner.post(f"{session}run/", message="Weather in Oslo?").text)
    assert not owner.run_ids(session)
    assert "Fog in OSLO" in tried(owner, session, function="look_up")


def test_a_helper_does_not_take_over_from_a_deleted_function(owner):
    session = owner.new_session()
    owner.post(f"{session}tools/add/", paste=CODE)
    assert "no function named get_weather" in tried(owner, session, code=re.sub(r"(?s).*\n\n", "", CODE))
    assert "Sun" in tried(owner, session, code="def anew(city):\n    return 'Sun'")
