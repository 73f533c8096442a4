import pytest

from playground.core.phrases import InputError
from playground.core.schemas.validation import Validator

NULL = {"type": "null"}


def faults(schema, value):
    return [str(fault) for fault in Validator(schema).faults(value)]


def variant(kind, **fields):
    return {"type": "object", "properties": {"kind": {"const": kind}, **fields}, "required": list(fields)}


def test_a_nullable_field_is_explained_by_its_real_branch():
    schema = {
        "properties": {"x": {"anyOf": [{"$ref": "#/$defs/N"}, NULL]}},
        "$defs": {"N": {"type": "integer", "minimum": 3}},
    }
    assert faults(schema, {"x": None}) == []
    assert faults(schema, {"x": 1}) == ["/x: 1 is less than the minimum of 3"]
    assert faults(schema, {"x": "a"}) == ['/x: "a" is not of type "integer" or "null"']


def test_a_union_is_explained_by_the_variant_that_was_named():
    schema = {"anyOf": [variant("cash"), variant("card", number={"type": "string"})]}
    assert faults(schema, {"kind": "card", "number": 4}) == ['/number: 4 is not of type "string"']


@pytest.mark.parametrize("pattern", ["^(?!a)", r"(a)\1", "(a{1000}){1000}", "a" * 6000])
def test_a_pattern_that_cannot_run_is_listed_and_the_rest_is_checked(pattern):
    validator = Validator({"oneOf": [{"type": "string", "pattern": pattern}, {"const": "a"}]})
    assert validator.unchecked_patterns == [pattern]
    assert validator.faults("a") == []
    assert validator.faults(1)


def test_large_patterns_are_rationed_and_small_ones_are_not():
    large = "^(a{100}){100}$"
    assert Validator({"pattern": large}).unchecked_patterns == []
    patterns = [large] * 100 + [f"^{number}$" for number in range(1000)]
    assert Validator({"anyOf": [{"pattern": pattern} for pattern in patterns]}).unchecked_patterns == [large]


def test_a_backtracking_pattern_is_checked():
    assert faults({"pattern": "^(a+)+$"}, "a" * 5000 + "!")[0].endswith('does not match "^(a+)+$"')


def test_a_reference_to_a_file_is_not_read(tmp_path):
    (path := tmp_path / "schema.json").write_text("{}")
    with pytest.raises(InputError, match=r"/properties/x/\$ref.*never fetched"):
        Validator({"properties": {"x": {"$ref": path.as_uri()}}})


def test_an_unusable_schema_says_where():
    with pytest.raises(InputError, match="/properties/x/type"):
        Validator({"properties": {"x": {"type": "str"}}})
    with pytest.raises(InputError, match="back to itself"):
        Validator({"allOf": [{"$ref": "#"}]})


def test_a_recursive_union_is_checked_at_depth():
    schema = {"anyOf": [*(variant(kind, inner={"$ref": "#"}) for kind in "abcd"), NULL]}
    good, bad = None, 1
    for _level in range(60):
        good, bad = {"kind": "d", "inner": good}, {"kind": "d", "inner": bad}
    assert faults(schema, good) == []
    assert faults(schema, bad) == ["/inner" * 60 + ': 1 is not of type "object" or "null"']


def chain(length, width):
    links = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * width} for n in range(length)}
    return {"$ref": "#/$defs/d0", "$defs": {**links, f"d{length}": NULL}}


def test_references_that_fan_out_are_checked_and_an_endless_chain_is_refused():
    assert faults(chain(60, 3), 1) == ['1 is not of type "null"']
    assert "too deeply nested" in faults(chain(3000, 1), None)[0]


def test_a_value_nested_too_deeply_is_a_fault():
    value = []
    for _level in range(5000):
        value = [value]
    assert "too deeply nested" in faults({"items": {"$ref": "#"}}, value)[0]


def test_older_drafts_and_anchors_work():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "items": [{"$ref": "#nothing"}],
        "definitions": {"N": {"$anchor": "nothing", **NULL}},
    }
    assert faults(schema, [1, 2]) == ['/0: 1 is not of type "null"']
