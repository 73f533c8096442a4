"""A conversion changes and drops nothing without a remark.

`meaning` reads a body of either format without the converter's code. It passes over only what docs/doctor.md
names as saying the same: defaults, empty values, and the id and status of an item.
"""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.core.doctor.convert import convert
from playground.core.phrases import InputError
from playground.core.wire.conversation import other_endpoint
from playground.core.wire.requests import endpoint_of
from tests.core.doctor.bodies import USER, answer, call, chat, flat, nested, output, responses, spoiled, turn
from tests.shared import needs_data, real_traffic

SAME = {
    **dict.fromkeys(("input_text", "output_text"), "text"),
    **dict.fromkeys(("image_url", "input_image"), "url"),
    **dict.fromkeys(("max_completion_tokens", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("custom_tool_call", "custom"), "custom"),
    **{"input_file": "file", "function_call": "function", "reasoning_effort": "effort"},
}
WRAPPERS = (
    *("function", "custom", "file", "image_url", "grammar", "allowed_tools", "json_schema"),
    *("reasoning", "text", "format", "response_format"),
)
DEFAULTS = [("detail", "auto"), ("store", False), ("n", 1), ("stream_options", {"include_usage": True})]


def flattened(fields):
    found = {}
    for key, value in fields.items():
        if key in WRAPPERS and isinstance(value, dict):
            found |= {
                f"{name}*" if name == "type" else name: inner for name, inner in flattened(value).items()
            }
        elif key == "tools" and isinstance(value, list):
            found |= {key: [flattened(tool) for tool in value]} if value else {}
        elif key == "tool_choice" and isinstance(value, dict):
            found[key] = flattened(value)
        elif value not in (None, "", [], {}) and (key, value) not in DEFAULTS:
            found[SAME.get(key, key)] = SAME.get(value, value) if key == "type" else value
    return found


def parts(content):
    listed = [{"type": "text", "text": content}] if isinstance(content, str) else content or []
    return [part for part in map(flattened, listed) if part != {"type": "text"}]


def events(entry):
    entry = dict(entry)
    kind = entry.pop("type", "message")
    calls = entry.pop("tool_calls", None) or []
    if "function" in entry or "custom" in entry:
        entry["call_id"] = entry["id"]
    rest = flattened({key: value for key, value in entry.items() if key not in ("id", "status")})
    if entry.get("role") == "tool" or kind.endswith("_output"):
        content = parts(rest.pop("content", None) or rest.pop("output", None))
        rest.pop("role", None)
        yield "result", rest.pop("tool_call_id", None) or rest.pop("call_id", None), content, rest
    elif kind == "message":
        content = parts(rest.pop("content", None))
        content += [{"type": "refusal", "refusal": rest.pop("refusal")}] if "refusal" in rest else []
        yield "message", content, rest
    else:
        yield "item", SAME.get(kind, kind), rest
    for listed in calls:
        yield from events({"type": "function"} | listed)


def meaning(body):
    body = dict(body)
    entries = body.pop("messages", None) or body.pop("input", None) or []
    entries = [{"role": "user", "content": entries}] if isinstance(entries, str) else entries
    if instructions := body.pop("instructions", None):
        entries = [{"role": "system", "content": instructions}, *entries]
    told = [event for entry in entries for event in events(entry)]
    frame = "message", [], {"role": "assistant"}
    framed = [
        event
        for event, after in zip(told, [*told[1:], [""]], strict=False)
        if (event, after[0]) != (frame, "item")
    ]
    rest = flattened(body)
    for tool in rest.get("tools", []):
        # What an omitted strict means is tested with the defaults.
        tool.pop("strict", None)
    return framed, rest


def holds_for(body):
    source = endpoint_of(body)
    try:
        written = convert(body, other_endpoint(source))
    except InputError:
        return False
    if not written.remarks:
        assert meaning(written.body) == meaning(body)
    return not written.remarks


def some(*choices):
    return st.sampled_from(choices)


URL = "https://example.test/a.png"
BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
EXTRAS = some({}, {}, {}, {}, {}, BREAKPOINT, {"cache_control": {"type": "ephemeral"}}, {"flag": False})
AUDIO = [
    {"type": "input_audio", "input_audio": {"data": "AA==", "format": "wav"}},
    {"type": "audio_url", "audio_url": URL},
]
MEDIA = {
    "chat": [
        *(
            {"type": "image_url", "image_url": {"url": URL, **more}}
            for more in ({}, {"detail": "original"}, {"x": 0})
        ),
        *(
            {"type": "file", "file": file}
            for file in ({"file_id": "f"}, {"filename": "a", "file_data": "AA=="})
        ),
        *AUDIO,
    ],
    "responses": [
        *(
            {"type": "input_image", "image_url": URL, **more}
            for more in ({"detail": "original"}, {"file_id": "f"})
        ),
        {"type": "input_image", "file_id": "f"},
        *({"type": "input_file", **more} for more in ({"file_url": URL}, {"file_id": "f", "detail": "low"})),
        *AUDIO,
    ],
}


def content(text_type, *others):
    part = some({"type": text_type, "text": "one"}, {"type": text_type, "text": "two"}) | some(
        {"type": text_type, "text": ""}, *others
    )
    return some("", "Hi", "Hi") | st.lists(st.builds(dict.__or__, part, EXTRAS), min_size=1, max_size=2)


def message(role, content, *extras):
    return st.builds(
        lambda text, extra: {"role": role, "content": text, **extra}, content, some({}, {}, *extras)
    )


def bodies(make, user, said, exchange, *options):
    pieces = st.lists(st.lists(user | said, min_size=1, max_size=1) | exchange, max_size=2)
    entries = pieces.map(lambda found: [entry for piece in found for entry in piece])
    return st.builds(lambda listed, option: make(*listed, **option), entries, some({}, {}, {}, *options))


REFUSAL = {"type": "refusal", "refusal": "No."}
_CHAT_SAID = message("assistant", content("text", REFUSAL), {"refusal": "No."}, {"name": "bot"})
_RESPONSES_SAID = message(
    "assistant", content("output_text", REFUSAL), {"id": "msg_1"}, {"phase": "commentary"}
)
_RESPONSES_INPUT = content("input_text", *MEDIA["responses"])
CHAT_BODIES = bodies(
    chat,
    message("user", content("text", *MEDIA["chat"]), {"name": "ann"}) | message("system", content("text")),
    _CHAT_SAID,
    st.builds(lambda said, result: [turn("a") | said, answer("a", result)], _CHAT_SAID, content("text")),
    *({"seed": 0}, {"max_tokens": 50}, {"logprobs": False}, {"reasoning_effort": "low"}, {"n": 2}),
    *({"functions": [{"name": "old"}]}, {"tools": [flat()]}, {"response_format": {"type": "text"}}),
)
RESPONSES_BODIES = bodies(
    responses,
    message("user", _RESPONSES_INPUT) | message("developer", _RESPONSES_INPUT),
    _RESPONSES_SAID,
    st.builds(
        lambda between, result: [call("a"), *between, output("a", result)],
        st.lists(_RESPONSES_SAID | st.just(USER), max_size=1),
        _RESPONSES_INPUT,
    ),
    *(
        {"tools": [], "tool_choice": "none"},
        {"tools": [], "parallel_tool_calls": False},
        {"tools": [nested()]},
    ),
    *({"truncation": "auto"}, {"instructions": "Be brief."}, {"reasoning": {"summary": "auto"}}),
)


@settings(max_examples=600)
@given(CHAT_BODIES | RESPONSES_BODIES | spoiled)
def test_a_conversion_without_remarks_means_the_same(body):
    holds_for(body)


@needs_data
def test_recorded_requests_that_convert_without_remarks_mean_the_same():
    assert sum(holds_for(exchange["request"]) for exchange in real_traffic()) > 50


TWO = [{"type": "text", "text": "One."}, {"type": "text", "text": "Two."}]


@pytest.mark.parametrize(
    ("body", "remark"),
    [
        (chat({"role": "assistant", "content": None, "refusal": "No."}), "a refusal is now"),
        (chat({"role": "assistant", "content": TWO}), "are joined"),
        (chat({"role": "assistant", "content": ""}, USER), "an empty assistant message"),
        (responses(USER | {"content": [AUDIO[1]]}), "a part of type audio_url"),
        (responses(call("a"), USER, output("a")), "moved up to its call"),
        (responses(tools=[flat(status="beta")]), "status of weather"),
        (responses(tools=[nested()]), "Changed at /tools/0"),
    ],
)
def test_the_remark_names_what_happened(body, remark):
    assert remark in str(convert(body, other_endpoint(endpoint_of(body))).remarks[0])


def test_chat_completions_takes_separate_texts_and_the_original_detail():
    image = {"type": "input_image", "image_url": URL, "detail": "original"}
    said = {"role": "assistant", "content": [part | {"type": "output_text"} for part in TWO]}
    written = convert(responses(USER | {"content": [image]}, said), "chat")
    assert written.remarks == []
    assert [entry["content"] for entry in written.body["messages"][1:]] == [
        [{"type": "image_url", "image_url": {"url": URL, "detail": "original"}}],
        TWO,
    ]
