import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.doctor.intake import examine
from playground.core.findings import accepted
from playground.core.jsontext import JsonError, parse, pretty
from playground.core.phrases import InputError

BODY = '{"model": "m", "messages": [{"role": "user", "content": "Hi"}], "stream": true, "top_p": 0.5}'

SLIPS = [
    ("0.5}", "0.5,}", "/top_p", "no comma before a closing bracket"),
    ("}]", "},\n]", "/messages/0", "no comma before a closing bracket"),
    ('"Hi"', "“Hi”", "/messages/0/content", "“Hi” has curly ones"),
    ('"Hi"', "'Hi'", "/messages/0/content", "around 'Hi'"),
    ('"Hi"', '"""Hi"""', "/messages/0/content", "plain double quotes"),
    ('"role"', "role", "/messages/0/role", "around role"),
    ('"Hi"', '"H\ti"', "/messages/0/content", "holds a tab"),
    ('"Hi"', r'"\d"', "/messages/0/content", "an escape"),
    ('"Hi"', r'"\ud83d"', "/messages/0/content", "an escape"),
    ('"Hi"', '"Hi " "you"', "/messages/0/content", "does not join"),
    ("0.5", ".5", "/top_p", "as .5"),
    ("0.5", "+0.5", "/top_p", "as +0.5"),
    ("true,", "true, // why\n", "/stream", "no comments"),
    (', "stream"', ',\u00a0"stream"', "/messages", "NO-BREAK SPACE"),
    ("0.5", "(0.5)", "/top_p", "does not allow ("),
]


def curl(body):
    return f"curl https://api.openai.com/v1/chat/completions -d {shlex.quote(body)}"


@pytest.mark.parametrize("pasted_as", [curl, str, "Here:\n```json\n{}\n```".format])
@pytest.mark.parametrize(("good", "bad", "at", "said"), SLIPS)
def test_what_strict_json_refuses_is_a_fault_with_a_repair(good, bad, at, said, pasted_as):
    examination = examine(pasted_as(BODY.replace(good, bad)))
    [finding] = examination.findings
    assert (finding.severity, finding.at, finding.refusal.status) == ("error", at, 400)
    assert said in str(finding.message)
    assert examine(pretty(finding.repair.apply(examination.document))).findings == []
    assert said in str(examination.converted("responses").remarks[0])


@pytest.mark.parametrize(
    "body", [BODY.replace("true", "True"), repr(json.loads(BODY)), f"body = {BODY}", f"{BODY};", BODY[1:-1]]
)
def test_what_is_fine_in_code_is_a_fault_only_as_the_body_of_a_command(body):
    assert accepted(examine(body).findings)
    assert not accepted(examine(curl(body)).findings)


def test_the_apis_answer_to_such_a_body_is_explained():
    [finding] = examine(curl(f"{BODY};")).findings
    assert "not valid JSON" in str(examine(BODY, error_text=finding.refusal.message).error.meaning)


def test_a_bare_literal_is_named_as_one_and_code_is_not_remarked_on():
    literal = repr(json.loads(BODY))
    [finding] = examine(literal).findings
    assert "Python or JavaScript literal" in str(finding.message)
    assert examine(f"body = {literal}").findings == []
    assert examine(f"client.chat.completions.create({literal.replace('True', 'true')})").findings == []


def test_each_kind_of_slip_is_one_finding_that_counts_its_places():
    body = BODY.replace("}", ",}").replace("true", "True")
    assert [str(finding.message) for finding in examine(curl(body)).findings] == [
        "JSON allows no comma before a closing bracket. This is the first of 2 places.",
        "JSON writes true, false and null, not True.",
    ]


@given(
    st.lists(
        st.tuples(st.integers(0, len(BODY)), st.sampled_from([*",;#+_0()'\"\\\t\n\u3000\ufeff", "/**/"]))
    )
)
def test_a_command_is_accepted_only_if_its_body_is_strict_json(insertions):
    body = BODY
    for at, piece in insertions[:2]:
        body = body[:at] + piece + body[at:]
    try:
        is_json = parse(body) is not None
    except JsonError:
        is_json = False
    try:
        rules = {finding.rule for finding in examine(curl(body)).findings}
    except InputError:
        assert not is_json
    else:
        assert ("not-json" in rules) != is_json


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("-H 'Authorization: Bearer $KEY' -d", ["content-type"]),
        ("--header 'Content-Type: text/plain' --data", ["content-type"]),
        ("-H 'Accept: application/json' -d", ["content-type"]),
        ("-H 'Authorization: Bearer $KEY' -Hcontent-type:application/json -d", []),
        ("-H 'Authorization: Bearer $KEY' --json", []),
        ("-H @headers.txt -d", []),
        ("-d", []),
    ],
)
def test_a_command_whose_headers_do_not_say_json_is_warned_of(options, rules):
    findings = examine(f"curl https://api.openai.com/v1/chat/completions {options} '{BODY}'").findings
    assert [finding.rule for finding in findings] == rules


def test_the_apis_answer_to_another_content_type_is_explained():
    error = "Unsupported content type: 'text/plain'. This API method only accepts 'application/json' requests"
    assert "Content-Type" in str(examine(BODY, error_text=error).error.advice)
