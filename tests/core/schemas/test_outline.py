import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.findings import accepted
from playground.core.jsontext import compact
from playground.core.phrases import InputError
from playground.core.schemas.outline import KEYWORDS, apply_edit, outline
from playground.core.schemas.repair import make_strict
from playground.core.schemas.strict import check_schema
from tests.core.schemas.strategies import NONSENSE, SCHEMAS

X = "/properties/x"
STRING, NULL, REF = {"type": "string"}, {"type": "null"}, {"$ref": "#/$defs/D"}
STRICT_EDITS = [
    *(("type", kind) for kind in KEYWORDS),
    *(
        (action, "")
        for action in ("add", "add_definition", "up", "down", "duplicate", "delete", "description", "enum")
    ),
    *(("nullable", value) for value in ("on", "")),
    ("name", "new/name"),
    ("description", "Text."),
    ("enum", "1\n2"),
    ("minimum", "1"),
    ("ref", "Point"),
]


def around(field):
    return {
        "type": "object",
        "properties": {"x": field, "y": STRING},
        "required": ["x", "y"],
        "$defs": {"D": STRING},
    }


def nodes(schema):
    root = outline(schema)
    return {"": root} | {node.pointer: node for _parent, node in root.descendants()}


@pytest.mark.parametrize(
    ("before", "action", "value", "after"),
    [
        ({**STRING, "enum": ["a"]}, "nullable", "on", {"type": ["string", "null"], "enum": ["a", None]}),
        ({"anyOf": [STRING, NULL], "default": None, "title": "X"}, "nullable", "", {**STRING, "title": "X"}),
        (REF, "nullable", "true", {"anyOf": [REF, NULL]}),
        ({"anyOf": [REF, NULL]}, "nullable", "false", REF),
        (REF, "description", "Hi", {"anyOf": [REF], "description": "Hi"}),
        ({"anyOf": [REF], "description": "Hi"}, "description", "", REF),
        (
            {"type": ["integer", "null"]},
            "enum",
            "1\r\n\r\n 2\n1",
            {"type": ["integer", "null"], "enum": [1, 2, None]},
        ),
        ({"anyOf": [STRING, NULL]}, "enum", "1", {"anyOf": [{**STRING, "enum": ["1"]}, NULL]}),
        (
            {"x-a": 1, **STRING, "pattern": "a", "x-b": 2},
            "type",
            "array",
            {"x-a": 1, "type": "array", "items": STRING, "x-b": 2},
        ),
        ({"type": "integer", "minimum": 1}, "type", "number", {"type": "number", "minimum": 1}),
        ({"type": ["string", "null"]}, "type", "ref", {"anyOf": [REF, NULL]}),
        (STRING, "type", "anyOf", {"anyOf": [STRING, {"type": "number"}]}),
        ({"type": "number"}, "minimum", " 0 ", {"type": "number", "minimum": 0}),
        (True, "type", "string", STRING),
    ],
)
def test_an_edit_changes_just_its_field(before, action, value, after):
    edited = apply_edit(around(before), X, action, value)
    assert (compact(edited.schema), edited.at) == (compact(around(after)), X)


@pytest.mark.parametrize(
    ("at", "action", "value", "cause"),
    [
        (X, "name", "y", "already in use"),
        (X, "name", " ", "empty"),
        ("/properties/y", "maxLength", "1,5", "not a number"),
        ("/properties/y", "maxLength", "-1", "zero or more"),
        ("/properties/gone", "delete", "", "no longer"),
        ("/$defs/D", "delete", "", "/properties/x"),
        (X, "ref", "E", "no definition"),
        (X, "pattern", "a", "has no"),
        ("", "delete", "", "cannot be done"),
    ],
)
def test_a_bad_edit_names_its_cause(at, action, value, cause):
    with pytest.raises(InputError, match=cause):
        apply_edit(around(REF), at, action, value)


def test_renaming_keeps_the_position_and_updates_what_points_there():
    schema = apply_edit(apply_edit(around(REF), X, "name", "z").schema, "/$defs/D", "name", "a b").schema
    assert list(schema["properties"]) == schema["required"] == ["z", "y"]
    assert schema["properties"]["z"] == {"$ref": "#/$defs/a%20b"}


def test_fields_and_variants_are_moved_duplicated_and_deleted():
    schema = around({"anyOf": [STRING, NULL, REF]})
    assert list(apply_edit(schema, X, "down").schema["properties"]) == ["y", "x"]
    assert apply_edit(schema, X, "up").schema == schema
    assert list(apply_edit(schema, X, "duplicate").schema["properties"]) == ["x", "x_2", "y"]
    assert apply_edit(schema, X, "delete").schema["required"] == ["y"]
    moved = apply_edit(schema, X + "/anyOf/0", "down")
    assert (moved.schema, moved.at) == (around({"anyOf": [REF, NULL, STRING]}), X + "/anyOf/2")


def test_an_optional_field_as_pydantic_writes_it_is_one_node():
    field = {"anyOf": [{**STRING, "enum": ["a"], "maxLength": 3}, NULL], "default": None, "description": "Hi"}
    node = nodes(around(field))[X]
    assert (node.type, node.nullable, node.required, node.description) == ("string", True, True, "Hi")
    assert (node.enum, node.bounds["maxLength"], node.kept, node.children) == (["a"], "3", ["default"], [])


def test_an_enum_that_lines_cannot_hold_is_kept():
    node = nodes(around({**STRING, "enum": ["", "a\nb"]}))[X]
    assert (node.enum, node.kept) == ([], ["enum"])


def try_edit(schema, data):
    at = data.draw(st.sampled_from(list(nodes(schema))))
    action, value = data.draw(st.sampled_from(STRICT_EDITS))
    try:
        return apply_edit(schema, at, action, value)
    except InputError:
        return None


@given(SCHEMAS | NONSENSE, st.data())
def test_any_edit_leaves_its_input_alone_and_ends_at_a_node(schema, data):
    before = compact(schema)
    edited = try_edit(schema, data)
    assert compact(schema) == before
    assert edited is None or edited.at in nodes(edited.schema)


@given(SCHEMAS, st.data())
def test_a_strict_schema_stays_strict(schema, data):
    schema = make_strict(schema).schema
    edited = try_edit(schema, data)
    findings = check_schema(edited.schema if edited else schema, strict=True)
    # A constant is not the form's to remove, so a new type can contradict it.
    assert accepted(finding for finding in findings if not finding.at.endswith("/const"))


@given(SCHEMAS, st.data())
def test_an_edit_and_its_reverse_restore_the_text(schema, data):
    node = data.draw(st.sampled_from([node for node in nodes(schema).values() if node.name]))
    renamed = apply_edit(schema, node.pointer, "name", "other")
    assert compact(apply_edit(renamed.schema, renamed.at, "name", node.name).schema) == compact(schema)
    described = apply_edit(schema, node.pointer, "description", "Other.")
    assert nodes(described.schema)[node.pointer].kept == node.kept
    restored = apply_edit(described.schema, described.at, "description", node.description)
    assert compact(restored.schema) == compact(schema)
