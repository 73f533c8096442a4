import re

import pytest

from playground.apps.lessons.catalogue import EXAMPLE_FILE, LESSON_BYTES, read_catalogue
from playground.apps.lessons.evidence import Evidence
from playground.apps.lessons.lesson import Step, read_lesson
from playground.core.phrases import InputError
from tests.apps.lessons.example import EXAMPLE
from tests.server import ROOT

COURSE = read_catalogue()
CHECK = re.search(r"rounds = .*", EXAMPLE)[0]


def texts(lesson):
    steps = [words for step in lesson.steps for words in (step.task, step.hint)]
    return [lesson.title, lesson.summary, lesson.text, *filter(None, [lesson.message]), *steps]


def test_the_course_has_thirteen_lessons_wholly_in_both_languages():
    assert (len(COURSE.entries), COURSE.broken) == (13, [])
    for entry in COURSE.entries.values():
        for words in texts(entry.lesson):
            assert set(words) == {"en", "ja"}
            assert re.search("[ぁ-んァ-ン一-龠]", words["ja"]), words


def test_every_control_that_a_lesson_names_exists():
    sources = [*(ROOT / "templates").rglob("*.html"), *(ROOT / "playground").rglob("*.py")]
    interface = "".join(path.read_text("utf-8") for path in sources)
    known = {found[1] for found in re.findall(r"""(?:translate |_\()(["'])(.+?)\1""", interface)}
    lessons = str([texts(entry.lesson) for entry in COURSE.entries.values()])
    assert set(re.findall(r"\[\[([\w :()]+)\]\]", lessons)) - known == set()


def test_a_teams_lessons_follow_the_course_by_number_and_are_read_again_when_changed(tmp_path):
    for name in ("10-later.toml", "9-sooner.toml", "返金.toml", ".hidden.toml", "notes.md"):
        (tmp_path / name).write_text("\ufeff" + EXAMPLE, "utf-8", newline="\r\n")
    assert list(read_catalogue(str(tmp_path)).entries)[13:] == ["sooner", "later", "返金"]
    (tmp_path / "9-sooner.toml").write_text(EXAMPLE.replace("Ask about", "On"), "utf-8")
    assert read_catalogue(str(tmp_path)).entries["sooner"].lesson.title["en"] == "On Oslo"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"weather"', '"weather', "line 5"),
        ('"weather"', '"wether"', "starter: Use one of: weather"),
        ("hint =", "# hint =", "The key steps[1].hint is missing."),
        ("starter", "startr", "startr is not a key"),
        ("starter =", "setup.modle =", "setup.modle is not a key"),
        ("starter =", "setup.endpoint =", "setup.endpoint: Input should be 'chat' or 'responses'"),
        ("starter =", "request =", "request: Not valid JSON"),
        (CHECK, "rounds = []", "steps[1].rounds: List should have at least 1"),
        (CHECK, "rounds = [{}]", "An empty check"),
        (CHECK, "rounds = [{ cals = [] }]", "A round has no cals"),
        (CHECK, 'rounds = [{ text."$has" = "a" }]', "$has is not an operator"),
        (CHECK, 'rounds = [{ calls."$count" = "2" }]', "$count must be a whole number"),
        ('name = "get_weather"', 'name = "get_wether"', "calls.name can never match. The lesson has no tool"),
        ("arguments.city", "arguments.town", "calls.arguments.town can never match"),
        ("arguments.city", "args.city", "The keys there are: name, arguments, rejected."),
        (CHECK, 'rounds = [{ calls.name = "get_weather" }]', "calls can never match. It is always a list."),
        (CHECK, 'rounds = [{ calls = ["get_weather"] }]', "It is always a table."),
        (CHECK, 'rounds = [{ status = "200" }]', "It is always a whole number."),
        (CHECK, 'rounds = [{ endpoint = "Chat" }]', 'It can only be: "chat", "responses".'),
        (CHECK, 'rounds = [{ "$any" = [{ run = "done" }, { outcome = "ok" }] }]', "run can never match"),
        (CHECK, 'rounds = [{ text."$count" = 2 }]', "It is always a string."),
        (CHECK, 'rounds = [{ text."$any" = [] }]', "at least one pattern"),
        (CHECK, 'rounds = [{ results = [{ output.sky = "snow" }] }]', "results.output can never match"),
        (CHECK, 'rounds = [{ request.toolchoice = "none" }]', "request.toolchoice can never match"),
        (CHECK, 'rounds = [{ endpoint = "chat", request.input = [] }]', "request.input can never match"),
        (CHECK, CHECK + '\nhalfway = [{ fault = "slow" }]', "steps[1].halfway: fault can never match"),
        (CHECK, "rounds = [{ text = 2027-01-01 }]", "Put 2027-01-01 in quotes"),
        (CHECK, "rounds = [{ text = " + "[" * 40 + "]" * 40 + " }]", "at most 30 levels"),
        pytest.param(CHECK, "rounds = " + "[" * 5000, "Not valid TOML", id="deep"),
        pytest.param(CHECK, "#" * LESSON_BYTES, "at most 500,000 bytes", id="long"),
    ],
)
def test_a_broken_file_is_named_with_its_cause_and_costs_no_other_lesson(tmp_path, old, new, cause):
    (tmp_path / "bad.toml").write_text(EXAMPLE.replace(old, new), "utf-8")
    (tmp_path / "good.toml").write_text(EXAMPLE, "utf-8")
    catalogue = read_catalogue(str(tmp_path))
    (broken,) = catalogue.broken
    assert (broken.path.name, len(catalogue.entries)) == ("bad.toml", 14)
    assert cause in str(broken.cause)


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("{ status = 200 }, { status = 200 }", "give one pattern"),
        ('{ run = "complete" }', "run can never match"),
        ("{ number = 2 }", "number can never match"),
        ("{ calls = [{ rejected = true }] }", "calls.rejected can never match"),
    ],
)
def test_what_only_the_workbench_can_show_is_refused_beside_the_doctor(check, cause):
    text = EXAMPLE.replace(CHECK, f"rounds = [{check}]")
    assert read_lesson(text).beside == "workbench"
    with pytest.raises(InputError) as refusal:
        read_lesson(f'beside = "doctor"\n{text}')
    assert cause in str(refusal.value.message)


@pytest.mark.parametrize(
    "check",
    [
        '{ calls = [{ name = "get_tide" }] }',
        '{ fault = "unknown-tool", calls = [{ name = "made_up" }] }',
        '{ run."$any" = ["done", "complete"] }',
        '{ calls = [{ arguments.town."$present" = false }] }',
        '{ calls."$not" = [{ name = "other" }], text."$contains" = "a", status = 200.0 }',
    ],
)
def test_a_check_that_may_match_is_let_through(check):
    text = EXAMPLE.replace(CHECK, f"rounds = [{check}]").replace("Name the city", "Write `get_tide`")
    assert len(read_lesson(text).steps[0].rounds) == 1


def test_the_page_and_the_manual_give_the_same_example():
    assert EXAMPLE_FILE.read_text("utf-8") == EXAMPLE


@pytest.mark.parametrize(
    ("name", "encoding", "cause"),
    [
        ("5-loop.toml", "utf-8", "/learn/loop/ is taken"),
        ("progress.toml", "utf-8", "/learn/progress/ is taken"),
        ("my lesson.toml", "utf-8", "Name the file"),
        ("oslo.toml", "shift_jis", "Save it as UTF-8"),
    ],
)
def test_a_files_name_and_encoding_are_checked(tmp_path, name, encoding, cause):
    (tmp_path / name).write_text(EXAMPLE, encoding)
    assert cause in str(read_catalogue(str(tmp_path)).broken[0].cause)


def test_a_missing_folder_is_reported_and_leaves_the_course(tmp_path):
    catalogue = read_catalogue(str(tmp_path / "gone"))
    assert (len(catalogue.entries), catalogue.broken[0].path.name) == (13, "gone")


def test_each_pattern_of_a_step_needs_a_round_of_its_own_in_order():
    def run(*texts):
        return [Evidence("chat", 1, "", "", False, {}, [], 200, "complete", "", text) for text in texts]

    step = Step(task="t", hint="h", rounds=[{"text": {"$contains": "a"}}, {"text": {"$contains": "b"}}])
    assert [step.is_shown_by(run(*texts)) for texts in ("axb", "ba", ["ab"], "")] == [
        True,
        False,
        False,
        False,
    ]


def test_rewording_a_step_keeps_its_progress_and_changing_its_check_does_not():
    original, reworded, changed = (
        read_lesson(text).steps[0].key
        for text in (EXAMPLE, EXAMPLE.replace("Make", "Have"), EXAMPLE.replace('= "Oslo"', '= "Lima"'))
    )
    assert original == reworded != changed
