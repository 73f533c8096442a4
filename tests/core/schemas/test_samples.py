import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.schemas.samples import sample
from playground.core.schemas.validation import Validator
from tests.shared import cases

FORMATS = ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"]
PATTERNS = [
    r"^[A-Z]{3}-\d{4}$",
    r"^(cat|dog)s?\d+$",
    r"^\w+@\w+\.com$",
    r"^[^a-z]{2,}$",
    r"^\p{L}+$",
    "^[ぁ-ん]+$",
]
NODE = {
    "type": "object",
    "required": ["next"],
    "properties": {"next": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}},
}


def bounded(kind, low, steps, step):
    return {"type": kind, "exclusiveMinimum": low, "maximum": low + steps * step, "multipleOf": step}


def closed(properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


plentiful = st.one_of(
    st.builds(
        bounded,
        st.sampled_from(["integer", "number"]),
        st.integers(-99, 99),
        st.integers(5, 9),
        st.integers(1, 7),
    ),
    st.integers(-9, 9).map(
        lambda low: {"type": "number", "exclusiveMinimum": low, "exclusiveMaximum": low + 0.1}
    ),
    st.integers(1, 20).map(lambda size: {"type": "string", "minLength": size, "maxLength": size}),
    st.sampled_from(FORMATS).map(lambda name: {"type": "string", "format": name}),
    st.sampled_from(PATTERNS).map(lambda pattern: {"type": "string", "pattern": pattern}),
)
schemas = st.recursive(
    plentiful
    | plentiful.map(lambda items: {"type": "array", "items": items, "minItems": 3, "uniqueItems": True})
    | st.sampled_from(
        [{"type": "boolean"}, {"enum": [None, "a"]}, {"const": 3}, {"type": ["null", "string"]}, {}]
    ),
    lambda inner: st.one_of(
        st.dictionaries(st.sampled_from(["a", "type", "enum"]), inner, max_size=3).map(closed),
        st.builds(
            lambda items, n: {"type": "array", "items": items, "minItems": n, "maxItems": n},
            inner,
            st.integers(0, 3),
        ),
        st.lists(inner, min_size=1, max_size=3).map(lambda branches: {"anyOf": branches}),
        inner.map(lambda part: {"allOf": [part, {"description": "again"}, part]}),
    ),
    max_leaves=8,
)


@given(schemas)
def test_a_sample_is_valid_and_always_the_same(schema):
    assert Validator(schema).faults(sample(schema)) == []
    assert sample(schema) == sample(schema)


@pytest.mark.parametrize(
    "schema",
    [
        NODE,
        closed({"children": {"type": "array", "items": {"$ref": "#"}}}),
        closed({"a": {"$ref": "#/$defs/n"}, "b": {"$ref": "#/$defs/n"}}) | {"$defs": {"n": {"minimum": 7}}},
        {"oneOf": [{"type": "integer"}, {"type": "number", "maximum": 5}]},
        {
            "allOf": [
                closed({"a": {"type": "integer", "minimum": 4}}),
                {"properties": {"a": {"multipleOf": 3}}},
            ]
        },
        {"type": "string", "pattern": "^[a-f0-9]+$", "minLength": 12},
        {"type": "string", "enum": ["a", "long"], "minLength": 2},
        {"type": "number", "multipleOf": 0.01, "minimum": 0.015, "maximum": 0.03},
        {"type": "integer", "not": {"enum": [1, 2]}},
        {"type": "array", "prefixItems": [{"type": "integer"}, {"const": "x"}], "items": False},
        {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 3, "uniqueItems": True},
        {"type": "object", "minProperties": 2, "additionalProperties": {"type": "integer"}},
    ],
)
def test_combined_keywords_are_all_obeyed(schema):
    assert Validator(schema).faults(sample(schema)) == []


@pytest.mark.parametrize("case", [case for case in cases("schemas") if case.values[0]["expect"]["strict_ok"]])
def test_strict_schemas_get_valid_samples(case):
    assert Validator(case["schema"]).faults(sample(case["schema"])) == []


DOUBLING = {f"d{n}": closed(dict.fromkeys("ab", {"$ref": f"#/$defs/d{n + 1}"})) for n in range(35)}  # noqa: RUF024


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"$ref": "#/$defs/d0", "$defs": DOUBLING | {"d35": {}}},
        {"type": "array", "minItems": 10**12},
        {"type": "string", "minLength": 10**12},
        {"type": "string", "pattern": "((a{9999}){9999}){9999}"},
        {"type": "string", "pattern": "("},
        {"type": "integer", "minimum": 2, "maximum": 1},
        {"type": 7, "properties": [], "required": "a", "enum": 3},
    ],
)
def test_an_impossible_or_huge_schema_gets_something_small(schema):
    assert len(repr(sample(schema))) < 100
