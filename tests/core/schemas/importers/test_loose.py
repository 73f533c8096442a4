import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.phrases import InputError
from playground.core.schemas.importers.loose import parse_loose

VALUE = {"a": ["it's // ok", -1.5, True, None]}


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a": ["it\'s // ok", -1.5, true, null]}\r\n',
        '{ // note\n "a": ["it\'s // ok", /* x */ -1.5, true, null,],}',
        "x = {'a': (('it\\'s '\n '// ok'), -1.5, True, None)}  # note",
        "export const x: Thing[] = {a: [`it's ` + '// ok', -1.5, true, null]} as const;",
        'Here:\r\n\r\n  ```json\r\n  {"a": ["it\'s // ok", -1.5, true, null]}\r\n  ```\r\nEnjoy!',
        "{“a”:\u00a0[“it's\u00a0//\u00a0ok”,\u00a0-1.5,\u00a0true,\u00a0null]}",
        ">>> print(x)\n{'a': [\"it's // ok\", -1.5, True, None]}\n>>> ",
        '> {"a":\n> ["it\'s // ok", -1.5, true, null]}',
        '"a": ["it\'s // ok", -1.5, true, null],',
    ],
)
def test_every_spelling_gives_the_same_value(text):
    assert parse_loose(text) == VALUE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ('{"a": 1\n "b": 2}', "Line 2.*comma"),
        ('["a"\n"b"]', "Line 2.*comma"),
        ('Look:\n```\n{"a": 1,\n "a": 2}\n```', "Line 4.*twice"),
        ('{"a": [1, ...]}', "left out"),
        ('{"a": NaN}', "NaN"),
        ('{"a": 1e999}', "too large"),
        ('{"a": "b}', "not closed"),
        ('{"a": [', "ends too early"),
        ("{} {}", "2 values"),
        ("[" * 5000, "nested"),
        ("{\x00}\x00", "UTF-8"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_loose(text)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
        max_leaves=8,
    )
)
def test_json_and_python_literals_read_back(value):
    for text in (json.dumps([value]) + " // end", repr([value]) + " # end"):
        assert parse_loose(text) == [value]
