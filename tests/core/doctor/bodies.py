"""Small requests to build tests from, and ways to spoil them."""

import copy
import json

from hypothesis import strategies as st

from tests.shared import CASES

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}
OPEN_SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
USER = {"role": "user", "content": "Weather?"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"}


def flat(name="weather", **fields):
    return {"type": "function", "name": name, "parameters": SCHEMA, "strict": True, **fields}


def nested(name="weather", **fields):
    return {"type": "function", "function": {"name": name, "parameters": SCHEMA, "strict": True, **fields}}


def turn(*ids, name="weather", arguments="{}"):
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}} for id_ in ids
    ]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def answer(id_, content="sunny"):
    return {"role": "tool", "tool_call_id": id_, "content": content}


def call(id_, **fields):
    return {"type": "function_call", "call_id": id_, "name": "weather", "arguments": "{}", **fields}


def output(id_, value="sunny"):
    return {"type": "function_call_output", "call_id": id_, "output": value}


def chat(*messages, **fields):
    return {"model": "m", "messages": [USER, *messages], "tools": [nested()], **fields}


def responses(*items, **fields):
    return {"model": "m", "input": [USER, *items], "tools": [flat()], **fields}


_GRAMMAR = {"syntax": "regex", "definition": "a+"}
_OUTPUT = {"name": "out", "schema": SCHEMA, "strict": True}
SEEDS = [
    *(json.loads(path.read_bytes())["body"] for path in sorted((CASES / "requests").glob("*.json"))),
    chat(
        turn("a", "b"),
        answer("a"),
        answer("b", [{"type": "text", "text": "x"}]),
        model="gpt-5.6-sol",
        tools=[
            nested(),
            {"type": "custom", "custom": {"name": "c", "format": {"type": "grammar", "grammar": _GRAMMAR}}},
        ],
        tool_choice={"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [nested()]}},
        response_format={"type": "json_schema", "json_schema": _OUTPUT},
        functions=[{"name": "old"}],
        max_tokens=5,
    ),
    responses(
        REASONING,
        call("a", id="fc_1"),
        output("a", [{"type": "input_text", "text": "x"}]),
        model="gpt-5",
        instructions="Be brief.",
        tools=[
            {"type": "namespace", "name": "n", "tools": [flat(defer_loading=True)]},
            {"type": "tool_search"},
        ],
        tool_choice={"type": "allowed_tools", "mode": "auto", "tools": [flat()]},
        text={"format": {"type": "json_schema", **_OUTPUT}, "verbosity": "low"},
        reasoning={"effort": "low"},
        store=False,
    ),
]


def places(value):
    """Every container and key within `value`."""
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


_PLACES = [place for seed in SEEDS for place in places(seed)]
_KEYS = sorted(
    {key for _owner, key in _PLACES if isinstance(key, str)} | {"id", "function_call", "conversation"}
)
_VALUES = [None, True, 0, -1.5, "", [], {}, [[]], [{}], [None], *(owner[key] for owner, key in _PLACES)]


def spoil(random):
    body = copy.deepcopy(random.choice(SEEDS))
    for _ in range(random.randint(1, 5)):
        owner, key = random.choice([(body, "model"), *places(body)])
        value = copy.deepcopy(random.choice(_VALUES[: random.choice((10, None))]))
        action = random.randrange(4)
        if action == 0 and owner is not body:
            del owner[key]
        else:
            owner[random.choice(_KEYS) if action == 1 and isinstance(owner, dict) else key] = value
    return body


spoiled = st.randoms(use_true_random=False).map(spoil)
