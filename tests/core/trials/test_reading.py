import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.loop.transcript import opening_of
from playground.core.phrases import InputError
from playground.core.trials.cases import MOST_CASES, Case, ExpectedCall, case_from
from playground.core.trials.reading import read_cases, unread_in

CASES = [
    Case(
        opening_of("Weather in Zürich, please"),
        (ExpectedCall("get_weather", {"city": "Zürich"}),),
        answer="21",
    ),
    Case(opening_of("Thanks"), ()),
    Case(opening_of("Both\nplease"), (ExpectedCall("a"), ExpectedCall("b"))),
    Case(opening_of("Anything")),
]


def table(delimiter=",", ending="\n"):
    text = io.StringIO()
    writer = csv.DictWriter(text, CASES[0].fields, delimiter=delimiter, lineterminator=ending)
    writer.writeheader()
    writer.writerows(case.fields for case in CASES)
    return text.getvalue()


LINES = [json.dumps(case.fields) for case in CASES]


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table(";", "\r\n"),
        table("\t").replace("\n", "\r"),
        "\ufeff" + table(),
        table().replace("Thanks,none", "\ufeff" + table().partition("\n")[0] + "\nThanks,なし"),
        "\n".join(f"\ufeff{line}" for line in LINES),
        "My cases\n\n" + table() + ",,,\n\n",
        "sep=;\n" + table(";"),
        f"```csv\n{table()}```\n",
        table().replace("message,tools", " Prompt , Expected tool"),
        table().replace("answer", "answer,Reviewer", 1),
        "\n".join(LINES),
        "\r\n\r\n".join(f"  {line} " for line in LINES),
        json.dumps([case.fields for case in CASES], indent=2),
        "\n".join(json.dumps(case.fields, indent=2) for case in CASES),
    ],
)
def test_cases_read_the_same_however_they_were_saved(text):
    assert read_cases(text) == CASES


@pytest.mark.parametrize(
    ("text", "unread"),
    [
        ("message,tools,parameters,回答,id\nHi,a,{},晴れ,1", ["parameters", "回答", "id"]),
        ("function_name,message,answer\na,Hi,b", ["function_name"]),
        ("message,tools,,\nHi,a,,\nHo,a,,sunny", ["#4"]),
        ('{"message": "Hi", "tools": "a"}\n{"message": "Ho", "tools": "a", "output": "b"}', ["output"]),
        (table(), []),
    ],
)
def test_every_column_that_is_not_read_is_named(text, unread):
    assert unread_in(read_cases(text)) == unread


def test_json_values_need_not_be_text():
    line = {"message": "Hi", "tools": ["a"], "arguments": [{"n": 1}, {"n": 2}], "valid": False, "answer": 21}
    twice = (ExpectedCall("a", {"n": 1}), ExpectedCall("a", {"n": 2}))
    assert read_cases(json.dumps(line)) == [Case(opening_of("Hi"), twice, valid=False, answer="21")]
    assert read_cases('{"message": "Hi", "tools": []}')[0].calls == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no cases"),
        ("message,tools\n", "no cases"),
        ("Hello,get_weather", "No header"),
        ("message,tols\nHi,a", "Line 1: “tols”"),
        ("message,tools,anwser\nHi,a,b", "“anwser”"),
        ("message,label\nHi,a", "“label”"),
        ("message,tool,tools\nHi,a,b", "“tool” and “tools” are both read as tools"),
        ("message,tools\nHi,a\nHi, you,a", "Line 3: It has more cells"),
        ('message,tools\n"Hi,a\nHo,b', "Line 2: A quote is not closed"),
        ("message,tools\n,a", "Line 2: The case has no message"),
        ("message,arguments\nHi,{'a': 1}", "no tool is"),
        ("message,tools,arguments\nHi,a b,{}", "one object each"),
        ("message,tools,arguments\nHi,a,7", "as a JSON object"),
        ("message,valid\nHi,maybe", "yes or no"),
        ('{"message": "a"}\n\n{"message": }', "Line 3: Not valid JSON"),
        ('{"message": ["a"]}', "where text is expected"),
        ('# Cases\n{"message": "a"}', "a title or a comment"),
        ("[1]", "must be a JSON object"),
        pytest.param("message\n" + "Hi\n" * (MOST_CASES + 1), "at most 5,000", id="too many"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line_and_cause(text, cause):
    with pytest.raises(InputError) as refusal:
        read_cases(text)
    assert cause in str(refusal.value.message)


@given(st.text('message,tools\n\t;"{}[]: a\0'))
def test_any_text_gives_cases_that_survive_the_form_or_a_message(text):
    try:
        cases = read_cases(f"message,tools,arguments\n{text}")
    except InputError:
        return
    assert [case_from(case.fields).message for case in cases] == [case.message for case in cases]
