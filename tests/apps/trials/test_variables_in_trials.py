"""A case's own columns fill variables, in the pages and in the commands."""

import json

import pytest

from playground.apps.runs.models import Run
from playground.core.loop.files import attached_part
from playground.core.loop.variables import typed_message
from playground.core.phrases import InputError
from playground.core.trials.cases import Case
from playground.core.trials.reading import read_cases
from tests.apps.trials.test_trials import draft, ended, on_stand_in
from tests.pictures import png
from tests.server import command
from tests.standin import says

CASES = """message,city,tone,answer,source
In {{city}} on {{day}}? {{answer}},Oslo,dry,fine,web
Or {{city}}?,{{tone}},,fine,book
"""
SENT = [["Be dry.", "In Oslo on Monday? {{answer}}"], ["Be .", "Or {{tone}}?"]]


@pytest.fixture
def session(owner, stand_in):
    session = on_stand_in(owner, stand_in)
    owner.save(session, instructions="Be {{tone}}.", **{"variable-day": "Monday", "variable-city": "Rome"})
    stand_in.will(says("fine"), says("fine"))
    return session


@pytest.fixture
def file(owner, session, tmp_path):
    (path := tmp_path / "a.session.json").write_bytes(owner.get(f"{session}export/").content)
    return path


def sent(stand_in):
    return [[message["content"] for message in body["messages"]] for body in stand_in.bodies]


def test_columns_come_before_the_session_and_an_expectation_fills_nothing(owner, stand_in, session):
    trial = draft(owner, session, CASES)
    page = owner.reads(trial)
    assert "nothing in them is checked: source." in page
    assert "sent as typed: answer. Cases: 1." in page
    owner.post(f"{trial}start/", repeats=1, concurrency=1)
    report = ended(owner, trial)
    assert sent(stand_in) == SENT
    assert report["unread_columns"] == ["source"]
    assert report["cases"][0]["variables"] == {"city": "Oslo", "tone": "dry"}
    assert [run["message"] for run in report["runs"]] == [message for _instructions, message in SENT]
    first = Run.objects.order_by("pk").first()
    assert first.setup.variables["tone"] == first.session.setup.variables["tone"] == "dry"


def test_the_trial_command_fills_them_alike(stand_in, file, tmp_path):
    (cases := tmp_path / "cases.csv").write_text(CASES)
    options = "--cases", cases, "--repeat", "1", "--concurrency", "1", "--json"
    done = command("trial", file, *options, OPENAI_BASE_URL=stand_in.url, OPENAI_API_KEY="k")
    assert sent(stand_in) == SENT, done.stderr
    assert json.loads(done.stdout)["unread_columns"] == ["source"]


def test_the_run_command_fills_from_the_session_and_names_what_it_cannot(stand_in, file):
    done = command("run", file, "--message", "In {{city}}?", OPENAI_BASE_URL=stand_in.url, OPENAI_API_KEY="k")
    assert sent(stand_in) == [["Be {{tone}}.", "In Rome?"]]
    assert "sent as typed: tone." in done.stderr


def test_a_column_that_is_a_variable_needs_no_expectation_beside_it():
    assert read_cases("message,city\nIn {{city}}?,Oslo")[0].columns == {"city": "Oslo"}
    assert read_cases('{"message": "Hi", "age": 7}', ["I am {{age}}."])[0].columns == {"age": "7"}
    with pytest.raises(InputError, match="not a field"):
        read_cases("message,expected_city\nIn {{expected_city}}?,Oslo")


def test_a_case_that_is_edited_keeps_its_columns():
    [case] = read_cases("message,city\nIn {{city}}?,Oslo")
    edited = case.edited(case.fields | {"message": "Near {{city}}?"})
    assert (edited.columns, edited.opening[0].template) == ({"city": "Oslo"}, "Near {{city}}?")


def test_a_case_with_an_image_names_it_and_keeps_it_through_an_edit():
    image = attached_part(png(), "a.png")
    case = Case((typed_message("What is this?", {}, (image,)),))
    assert (case.message, case.earlier) == ("What is this?\n[image: image/png, 4 KB]", ())
    assert case.edited(case.fields | {"message": ""}).opening[0].content == (image,)
