"""Schemas as people write them, each with a value that fits it."""

from hypothesis import strategies as st

NAMES = st.sampled_from(["a", "b", "type", "x/y", "~ é%"])
DEFINITIONS = {
    "Colour": {"type": "string", "enum": ["red"]},
    "Point": {"properties": {"n": {"type": "number"}}, "required": ["n"]},
}
LEAVES = st.sampled_from(
    [
        ({"type": "string", "x-note": 1}, "text"),
        ({"type": "string", "format": "uri", "description": "Where."}, "https://example.com"),
        ({"type": "string", "pattern": "^(?=a)"}, "a"),
        ({"type": "integer", "minimum": 1, "default": 2}, 3),
        ({"enum": ["a", "b"]}, "a"),
        ({"const": 4}, 4),
        ({"type": ["boolean", "null"]}, None),
        ({"type": "number", "nullable": True}, 1.5),
        ({"anyOf": [{"type": "string"}, {"type": "null"}], "default": None}, "a"),
        ({"$ref": "#/$defs/Colour"}, "red"),
        ({"$ref": "#/$defs/Colour", "maxLength": 5}, "red"),
        ({"$ref": "#/$defs/Point", "description": "Here."}, {"n": 1}),
        ({"allOf": [{"$ref": "#/$defs/Point"}], "title": "P"}, {"n": 1}),
        ({"allOf": [{"$ref": "#/$defs/Point"}, {"properties": {"m": {"const": 1}}}]}, {"n": 1, "m": 1}),
        ({"$ref": "#/$defs/Point/properties/n"}, 2),
    ]
)


@st.composite
def objects(draw, inner):
    fields = draw(st.dictionaries(NAMES, inner, min_size=1, max_size=3))
    schema = {"type": "object", "properties": {name: pair[0] for name, pair in fields.items()}}
    schema["required"] = [name for name in fields if draw(st.booleans())]
    return schema, {name: pair[1] for name, pair in fields.items()}


def _containers(inner):
    arrays = inner.map(lambda pair: ({"type": "array", "items": pair[0], "uniqueItems": True}, [pair[1]]))
    unions = st.builds(
        lambda keyword, first, second: ({keyword: [first[0], second[0]]}, first[1]),
        st.sampled_from(["anyOf", "oneOf"]),
        inner,
        inner,
    )
    return objects(inner) | arrays | unions


SCHEMAS_WITH_VALUES = objects(st.recursive(LEAVES, _containers, max_leaves=4)).map(
    lambda pair: ({**pair[0], "$defs": DEFINITIONS}, pair[1])
)
SCHEMAS = SCHEMAS_WITH_VALUES.map(lambda pair: pair[0])

_KEYWORDS = st.sampled_from(
    "type properties required items anyOf oneOf allOf $ref $defs enum const additionalProperties "  # noqa: SIM905
    "description pattern minimum nullable prefixItems not a".split()
)
_ATOMS = st.sampled_from([None, True, False, 1, "object", "array", "string", "null", "#", "#/$defs/a", "a"])
NONSENSE = st.dictionaries(
    _KEYWORDS,
    st.recursive(
        _ATOMS,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYWORDS, inner, max_size=3),
        max_leaves=8,
    ),
    max_size=4,
)
