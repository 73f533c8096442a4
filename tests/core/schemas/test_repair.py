import pytest
from hypothesis import given

from playground.core.jsontext import compact
from playground.core.schemas.repair import make_strict
from playground.core.schemas.validation import Validator
from tests.core.schemas.strategies import NONSENSE, SCHEMAS, SCHEMAS_WITH_VALUES
from tests.shared import cases

STRING = {"type": "string"}


def around(field, **rest):
    return {
        "type": "object",
        "properties": {"x": field},
        "required": ["x"],
        "additionalProperties": False,
        **rest,
    }


@pytest.mark.parametrize("case", cases("schemas"))
def test_a_case_is_repaired_or_explained(case):
    repaired = make_strict(case["schema"])
    needs_a_person = {"object-open", "object-without-properties", "array-without-items", "type-missing"}
    assert {f.rule for f in repaired.remaining} <= needs_a_person | {
        "ref-missing",
        "root-not-object",
        "root-keyword",
    }
    assert bool(repaired.changes or repaired.remaining) != case["expect"]["strict_ok"]
    assert bool(repaired.changes) != bool(repaired.remaining) or case["expect"]["strict_ok"]


@given(SCHEMAS)
def test_a_repaired_schema_passes_the_check(schema):
    for profile in ("openai", "azure", "fine_tuned"):
        assert make_strict(schema, profile).remaining == []


@given(SCHEMAS | NONSENSE)
def test_repair_is_idempotent_and_leaves_its_input_alone(schema):
    before = compact(schema)
    once = make_strict(schema)
    twice = make_strict(once.schema)
    assert (compact(twice.schema), twice.changes) == (compact(once.schema), [])
    assert compact(schema) == before
    assert bool(once.changes) == (compact(once.schema) != before)


@given(SCHEMAS_WITH_VALUES)
def test_a_valid_value_stays_valid_with_null_for_what_was_optional(pair):
    schema, value = pair
    validator = Validator(make_strict(schema).schema)
    assert validator.faults(value) == []
    assert (
        validator.faults({name: value[name] if name in schema["required"] else None for name in value}) == []
    )


def test_an_optional_enum_becomes_nullable_and_the_change_of_meaning_is_stated():
    repaired = make_strict({"properties": {"x": {"enum": ["a"], "type": "string"}}, "type": "object"})
    assert compact(repaired.schema["properties"]) == '{"x":{"enum":["a",null],"type":["string","null"]}}'
    assert [change.at for change in repaired.changes if change.alters_meaning] == ["/properties/x"]


@pytest.mark.parametrize(
    "field",
    [
        {"type": "object"},
        {"type": "object", "additionalProperties": STRING},
        {"type": "array"},
        {**STRING, "not": {"const": "a"}},
        {"allOf": [STRING, {"type": "number"}]},
        {"allOf": [{"$ref": "#"}, {"required": ["x"]}]},
        {"type": "object", "properties": {"a": STRING}, "anyOf": [{"properties": {"b": STRING}}]},
    ],
)
def test_what_has_no_faithful_repair_is_left_and_explained(field):
    repaired = make_strict(around(field))
    assert (repaired.schema, repaired.changes) == (around(field), [])
    assert repaired.remaining


@pytest.mark.parametrize(
    ("second", "alters"), [({"type": "number"}, False), ({**STRING, "maxLength": 1}, True)]
)
def test_one_of_changes_meaning_only_if_variants_overlap(second, alters):
    [change] = make_strict(around({"oneOf": [STRING, second]})).changes
    assert change.alters_meaning == alters


def test_a_recursive_model_as_pydantic_writes_it_gets_an_object_at_the_root():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    repaired = make_strict({"$defs": {"Node": node}, "$ref": "#/$defs/Node"})
    assert repaired.remaining == []
    assert Validator(repaired.schema).faults({"next": {"next": None}}) == []


def test_other_dialects_are_translated():
    field = {"type": "INT", "required": True, "minimum": 0, "exclusiveMinimum": True}
    repaired = make_strict({"type": "object", "properties": {"x": field}})
    assert repaired.schema == around({"type": "integer", "exclusiveMinimum": 0})


def test_copies_that_would_explode_are_not_made():
    def level(number):
        inner = {"$ref": f"#/$defs/d{number + 1}", "minProperties": 1}
        return {"type": "object", "properties": dict.fromkeys("abcdef", inner)}

    schema = around(STRING, **{"$defs": {**{f"d{n}": level(n) for n in range(30)}, "d30": around(STRING)}})
    repaired = make_strict(schema)
    assert (repaired.schema, repaired.changes) == (schema, [])
    assert repaired.remaining


@pytest.mark.parametrize("schema", [{"format": "a"}, around({**STRING, "anyOf": [STRING], "enum": [None]})])
def test_a_repair_that_leads_to_another_is_finished_at_once(schema):
    once = make_strict(schema)
    assert (once.remaining, make_strict(once.schema).changes) == ([], [])


@pytest.mark.parametrize("keyword", ["description", "title", "enum", "format"])
def test_a_null_keyword_is_dropped_and_the_rest_is_repaired(keyword):
    schema = {
        "type": "object",
        "properties": {"x": {**STRING, keyword: None}},
        "required": ["x"],
        keyword: None,
    }
    assert make_strict(schema).schema == around(STRING)


def test_only_the_unsound_subschema_is_skipped():
    unsound = {"type": "text", "format": "colour"}
    fields = {"x": unsound, "y": {"allOf": [STRING]}, "z": {"allOf": [STRING, unsound]}}
    repaired = make_strict({"type": "object", "properties": fields, "required": list(fields)})
    assert repaired.schema["properties"] == fields | {"y": STRING}
    assert repaired.schema["additionalProperties"] is False
    assert {finding.at.split("/")[2] for finding in repaired.remaining} == {"x", "z"}
