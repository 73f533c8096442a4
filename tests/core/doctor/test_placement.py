import pytest

from playground.core.doctor.request import check_request, repair_all
from playground.core.jsontext import without
from tests.core.doctor.bodies import SCHEMA, USER, chat, flat, nested, responses


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize("key", ["required", "properties", "additionalProperties"])
@pytest.mark.parametrize(
    ("endpoint", "request_of", "tool"), [("chat", chat, nested), ("responses", responses, flat)]
)
def test_a_keyword_beside_parameters_is_moved_in(endpoint, request_of, tool, key, strict):
    body = request_of(tools=[tool(parameters=without(SCHEMA, key), strict=strict, **{key: SCHEMA[key]})])
    [found] = [finding for finding in check_request(body, endpoint) if finding.rule == "misplaced-key"]
    assert found.at.endswith(f"/{key}")
    assert repair_all(body, endpoint) == request_of(tools=[tool(strict=strict)])


def test_a_keyword_beside_the_function_is_moved_all_the_way_in():
    tool = nested(parameters=without(SCHEMA, "required")) | {"required": ["city"]}
    assert repair_all(chat(tools=[tool]), "chat") == chat()


def test_strict_inside_a_schema_is_moved_out():
    inside = SCHEMA | {"strict": True}
    output = {"type": "json_schema", "name": "o"}
    body = responses(
        tools=[flat(parameters=inside, strict=None)], text={"format": output | {"schema": inside}}
    )
    assert repair_all(body, "responses") == responses(
        text={"format": output | {"schema": SCHEMA, "strict": True}}
    )


def test_a_key_that_contradicts_its_twin_is_left_to_the_user():
    [found] = check_request(chat(tools=[nested(additionalProperties=True)]), "chat")
    assert (found.rule, found.repair) == ("misplaced-key", None)


@pytest.mark.parametrize("system", ["Be brief.", [{"type": "text", "text": "Be brief."}]])
def test_a_system_field_is_moved_and_not_removed(system):
    messages = [{"role": "system", "content": "Be brief."}, USER]
    assert repair_all(chat(system=system), "chat") == chat(messages=messages)
    assert repair_all(responses(system=system), "responses") == responses(instructions="Be brief.")
    assert repair_all(responses(system=system, instructions="a"), "responses") == responses(
        input=messages, instructions="a"
    )
