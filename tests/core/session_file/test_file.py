"""Each released format has a sample here, which every later release must open whole."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from playground.core.phrases import InputError
from playground.core.session_file.layout import VERSION, schema
from playground.core.session_file.reading import read_file
from playground.core.session_file.writing import file_chunks
from tests.expanded import expanded
from tests.server import ROOT, command

FIXTURES = ROOT / "tests" / "fixtures"
versions = pytest.mark.parametrize("version", range(1, VERSION + 1))


def sample(version=VERSION):
    return json.loads((FIXTURES / f"v{version}.session.json").read_bytes())


def rewritten(file):
    return b"".join(file_chunks(read_file(json.dumps(file))))


def refusal(file):
    with pytest.raises(InputError) as raised:
        read_file(json.dumps(file))
    return str(raised.value.message)


def places(value, at=""):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key, f"{at}/{key}"
        yield from places(value[key], f"{at}/{key}")


def holds(whole, part):
    """Fields may be added."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    return (
        len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part
    )


def test_the_published_schema_is_the_formats_own():
    published = json.loads((ROOT / "docs" / "session-file.schema.json").read_bytes())
    assert published == schema()
    Draft202012Validator(published).validate(sample())


@versions
def test_a_released_file_opens_whole_and_runs(version):
    assert holds(expanded(rewritten(sample(version))), expanded(json.dumps(sample())))
    done = command("run", "--json", "--message", "And Lima?", FIXTURES / f"v{version}.session.json")
    [call] = json.loads(done.stdout)["rounds"][0]["calls"]
    assert (done.returncode, call["source"], json.loads(call["result"])["city"]) == (0, "mock", "Lima")


def test_every_text_of_version_1_is_still_there():
    def texts(file):
        return {holder[key] for holder, key, _at in places(file) if isinstance(holder[key], str)}

    # Defaults of result sources that a tool never used are not kept, nor a part's name on the wire.
    assert texts(sample(1)) - texts(expanded(rewritten(sample(1)))) <= {"", "GET", "json", "output_text"}


def test_writing_what_was_read_gives_the_same_file():
    once = rewritten(sample())
    assert rewritten(json.loads(once)) == once


@versions
@given(st.integers(0, 10_000), st.sampled_from([None, -1, 2**70, "", "%(x)s", [], {}, [{}], True]))
def test_a_damaged_file_is_read_whole_or_refused_naming_the_part(version, position, junk):
    file = sample(version)
    found = list(places(file))
    holder, key, at = found[position % len(found)]
    holder[key] = junk
    try:
        outcome = rewritten(file)
    except InputError as error:
        outcome = str(error.message)
    if isinstance(outcome, bytes):
        assert rewritten(json.loads(outcome)) == outcome
    elif at == "/format":
        assert outcome.startswith("This is not a session file")
    elif (at, junk) == ("/version", 2**70):
        assert "Upgrade fc-playground" in outcome
    else:
        named = re.match(r"The session file is broken at (/\w+)", outcome)[1]
        # A damaged piece is found where it is used.
        assert at.startswith((named, "/pieces", "/version"))


@pytest.mark.parametrize(
    ("first", "times", "levels", "says"),
    [
        ("x" * 1000, 10, 9, "add up to more than 256 MB"),
        ("", 10, 9, "add up to more than"),
        ("x", 1, 30, "nested"),
    ],
)
def test_pieces_cannot_spell_a_huge_text(first, times, levels, says):
    pieces = {"0": first} | {str(level + 1): [str(level)] * times for level in range(levels)}
    assert says in refusal(sample() | {"runs": [], "pieces": pieces})


def test_a_piece_cannot_hold_itself():
    assert "/pieces/a: it names a piece" in refusal(sample() | {"runs": [], "pieces": {"a": ["a"]}})
