import pytest

from playground.core.findings import accepted
from playground.core.jsontext import steps_of
from playground.core.schemas.strict import check_schema
from playground.core.schemas.tree import walk
from tests.shared import cases, needs_data, real_traffic

STRING = {"type": "string"}


def closed(**fields):
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def rules(schema, severity="error", strict=True, **options):
    findings = check_schema(schema, strict=strict, **options)
    return [finding.rule for finding in findings if finding.severity == severity]


def nested(levels):
    return closed(inner=nested(levels - 1)) if levels else STRING


@pytest.mark.parametrize("case", cases("schemas"))
def test_each_case_gets_its_verdict_and_places(case):
    errors = [f for f in check_schema(case["schema"], strict=True) if f.severity == "error"]
    subschemas = dict(walk(case["schema"]))
    places = {error.at if error.at in subschemas else error.at.rpartition("/")[0] for error in errors}
    assert (not errors, places) == (case["expect"]["strict_ok"], set(case["expect"]["at"]))
    assert all(error.refusal and str(error.message) for error in errors)


@needs_data
def test_no_schema_that_openai_accepted_gets_an_error():
    requests = [line["request"] for line in real_traffic() if line["host"] == "api.openai.com"]
    tools = [tool.get("function", tool) for request in requests for tool in request.get("tools", [])]
    tools = [tool for tool in tools if tool.get("parameters") is not None]
    assert len(tools) > 50
    for tool in tools:
        assert accepted(check_schema(tool["parameters"], strict=bool(tool.get("strict")))), tool


@pytest.mark.parametrize(
    ("field", "rule"),
    [
        ({"type": "str"}, "invalid-schema"),
        ("string", "invalid-schema"),
        ({**STRING, "required": True}, "invalid-schema"),
        ({**STRING, "pattern": "("}, "invalid-schema"),
        (True, "type-missing"),
        ({"enum": ["a"]}, "type-missing"),
        ({**STRING, "not": {"const": "a"}}, "keyword-refused"),
        ({"type": "array", "items": STRING, "uniqueItems": True}, "keyword-refused"),
        ({"type": "array", "items": [STRING]}, "items-list"),
        ({**STRING, "pattern": r"[\p{L}]"}, "pattern-refused"),
        ({**STRING, "enum": ["a", None]}, "enum-type"),
        ({**STRING, "const": 'a"'}, "enum-characters"),
        ({**closed(), "required": ["ghost"]}, "required-unknown"),
        ({"$ref": "other.json"}, "ref-remote"),
        ({"$ref": "#/properties/y"}, "ref-target"),
        ({"type": "integer", "enum": list(range(1001))}, "too-many-enum-values"),
        ({**STRING, "enum": [f"{n:060}" for n in range(251)]}, "enum-too-long"),
        ({**STRING, "const": "a" * 120_001}, "too-many-characters"),
    ],
)
def test_a_faulty_field_gets_one_error_at_that_field(field, rule):
    [error] = check_schema(closed(x=field, y=STRING), strict=True)
    assert (error.rule, steps_of(error.at)[:2]) == (rule, ["properties", "x"])
    assert error.refusal.message.startswith("In context=('properties', 'x'), ")


@pytest.mark.parametrize("pattern", [r"\(?=", r"[(?=]", r"\\p{2}", "(?:a)(?<name>b)"])
def test_what_only_looks_like_a_refused_pattern_passes(pattern):
    assert check_schema(closed(x={**STRING, "pattern": pattern}), strict=True) == []


def test_limits_hold_exactly():
    fields = {f"f{number}": STRING for number in range(5000)}
    assert rules(closed(**fields)) == []
    assert rules(closed(**fields, extra=STRING)) == ["too-many-properties"]
    assert check_schema(nested(10), strict=True) == []
    assert (rules(nested(11)), rules(nested(11), "warning")) == ([], ["levels-disputed"])
    assert rules(nested(12)) == ["too-many-levels"]
    assert rules(nested(300)) == ["too-deep"]


def test_profiles_narrow_the_rules():
    schema = closed(x={**STRING, "maxLength": 3})
    assert (rules(schema), rules(schema, "warning")) == ([], ["keyword-disputed"])
    assert (rules(schema, profile="azure"), rules(schema, "warning", profile="azure")) == (
        [],
        ["keyword-azure"],
    )
    assert rules(schema, profile="fine_tuned") == ["keyword-fine-tuned"]


def test_without_strict_only_what_is_always_refused_is_an_error():
    fields = {"a": {"oneOf": [STRING]}, "b": {}, "c": {"type": "object"}, "d": {"type": "array"}}
    assert rules({"type": "object", "properties": fields}, strict=False) == ["array-without-items"]
    assert rules({}, strict=False) == []
    assert rules([], strict=False) == ["root-not-object"]


def test_a_reference_to_itself_is_an_error_but_recursion_is_not():
    assert rules(closed(x={"$ref": "#"})) == []
    assert rules({**closed(), "$defs": {"A": {"anyOf": [STRING, {"$ref": "#/$defs/A"}]}}}) == ["ref-cycle"]
