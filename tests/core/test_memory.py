from playground.core.memory import Memory
from playground.core.schemas.strict import check_schema


def test_what_was_used_longest_ago_makes_room():
    memory = Memory(10)
    memory.keep("a", 1, 4)
    memory.keep("b", 2, 4)
    memory.get("a")
    memory.keep("c", 3, 4)
    assert [memory.get(key) for key in "abc"] == [1, None, 3]


def test_what_is_too_large_pushes_nothing_out():
    memory = Memory(10)
    memory.keep("a", 1, 4)
    memory.keep("b", 2, 11)
    assert [memory.get(key) for key in "ab"] == [1, None]


def test_schemas_that_python_calls_equal_have_findings_of_their_own():
    def rules(closed):
        schema = {"type": "object", "properties": {}, "additionalProperties": closed}
        return check_schema(schema, strict=True)

    rules(0).clear()
    assert (rules(False), bool(rules(0))) == ([], True)
