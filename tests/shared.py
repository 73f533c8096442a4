"""The case files, and the third-party data that docs/architecture.md describes."""

import json
import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

CASES = Path(__file__).parent / "cases"
DATA = Path(os.environ.get("PLAYGROUND_TEST_DATA", ""))

needs_data = pytest.mark.skipif(
    not os.environ.get("PLAYGROUND_TEST_DATA"), reason="PLAYGROUND_TEST_DATA is not set"
)


def cases(folder):
    paths = sorted((CASES / folder).glob("*.json"))
    return [pytest.param(json.loads(path.read_text("utf-8")), id=path.stem) for path in paths]


@cache
def real_traffic():
    return [json.loads(line) for line in (DATA / "real-traffic.jsonl").read_bytes().splitlines()]


@cache
def _validator(name):
    definitions = json.loads((DATA / "openai-wire.schema.json").read_bytes())["$defs"]
    closed = {"unevaluatedProperties": False} if name in REQUEST_SCHEMAS.values() else {}
    return Draft202012Validator({"$defs": definitions, "$ref": f"#/$defs/{name}", **closed})


REQUEST_SCHEMAS = {"chat": "CreateChatCompletionRequest", "responses": "CreateResponse"}


def wire_faults(name, value):
    """What OpenAI's OpenAPI description has against `value`, as the definition called `name`."""
    return [f"{error.json_path}: {error.message[:300]}" for error in _validator(name).iter_errors(value)]


def program(*names):
    """The path of a program that some tests need. Without it they skip, except under CI."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
