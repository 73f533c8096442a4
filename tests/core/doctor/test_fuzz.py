"""Any text gives findings or an InputError."""

import json
import random
from contextlib import suppress

import pytest

from playground.apps.doctor.report import DoctorReport
from playground.core.doctor.intake import examine, without_keys
from playground.core.doctor.places import place_of_error
from playground.core.phrases import InputError
from playground.core.schemas.importers import read_paste
from tests.core.doctor.bodies import places, spoil
from tests.shared import cases

ROUNDS = 300
STREAMS = [case.values[0]["sse"] for case in cases("streams")]
SCHEMAS = [json.dumps(case.values[0]["schema"]) for case in cases("schemas")]
SCRAPS = [*"'\"`\\{}[](),:\n\0\ud800$^=+", "...", "<<A\n", "null", "1e999", "data: ", "```", "def f(a: int):"]
KEYWORDS = [
    "type",
    "enum",
    "required",
    "properties",
    "allOf",
    "oneOf",
    "anyOf",
    "$ref",
    "$defs",
    "items",
    "maxItems",
    "description",
    "pattern",
    "strict",
    "nullable",
]


def spoiled_schema(chance):
    schema = {"schema": json.loads(chance.choice(SCHEMAS))}
    for _ in range(3):
        owner, _key = chance.choice([place for place in places(schema) if isinstance(place[0], dict)])
        owner[chance.choice(KEYWORDS)] = chance.choice(
            [None, True, 5, "a", "#", [], [{}], [[]], {}, {"a": 1}]
        )
    return schema["schema"]


def any_text(chance):
    body = spoil(chance)
    text = chance.choice(
        [
            json.dumps(body, indent=chance.choice([None, 1])),
            json.dumps(body.get("tools")),
            repr(body.get("messages") or body.get("input")),
            json.dumps(spoiled_schema(chance)),
            f"curl https://a.test/openai/deployments/d/chat/completions -d '{json.dumps(body)}'",
            f"client.responses.create({', '.join(f'{key}={value!r}' for key, value in body.items())})",
            f"await openai.chat.completions.create({body})",
            f"Error code: 400 - { {'error': {'message': 'Invalid value', 'param': 'input[1].id', **body}} }",
            chance.choice(STREAMS),
        ]
    )
    for _ in range(chance.choice([0, 0, 1, 3])):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(SCRAPS) + text[at + chance.choice([0, 1, 20, 5000]) :]
    return text


def report_on(text):
    shown = without_keys(text)
    try:
        report = DoctorReport(examine(text, error_text="Invalid 'input[1].id'." * (len(text) % 2)), shown)
    except InputError as error:
        place_of_error(shown, error)
        raise
    parts = ["entries", "error_mark", "repair_diff", "twin", *["conversion"] * report.is_request]
    return [getattr(report, part) for part in parts + ["timeline"] * (report.examination.kind == "stream")]


@pytest.mark.parametrize("read", [report_on, read_paste])
def test_any_text_is_read_or_refused_with_a_message(read):
    chance, results = random.Random(1), []
    for _ in range(ROUNDS):
        with suppress(InputError):
            results.append(read(any_text(chance)))
    assert ROUNDS / 10 < len(results) < ROUNDS
