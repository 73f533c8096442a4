import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core import records
from playground.core.wire.content import FilePart, ImagePart, OpaquePart, RefusalPart, TextPart
from playground.core.wire.conversation import Call, Item, Message, Origin, Request, Result
from playground.core.wire.requests import read_request, write_request
from tests.shared import needs_data, real_traffic

CHAT, RESPONSES = Origin("chat"), Origin("responses")
PNG = "data:image/png;base64,iVBORw0KGgo="


def contents(body):
    entries = body.get("messages") or body.get("input")
    found = [entry.get("content", entry.get("output")) for entry in entries if isinstance(entry, dict)]
    return [content for content in found if content]


def stored_and_written(body, home):
    request = records.load(records.dump(read_request(body, home)), Request)
    return write_request(request, home).body


@needs_data
def test_recorded_content_is_written_back_as_it_came():
    bodies = [(each["request"], Origin(each["endpoint"])) for each in real_traffic()]
    assert sum(isinstance(content, list) for body, _ in bodies for content in contents(body)) > 15
    for body, home in bodies:
        if not isinstance(body.get("input"), str):
            assert contents(stored_and_written(body, home)) == contents(body)


KEYS = st.sampled_from(["text", "refusal", "url", "detail", "file_id", "file_data", "file_url", "data", "x"])
FLAT = st.dictionaries(KEYS, st.sampled_from(["a", "", None, 0, [], {"k": 1}]), max_size=3)
TYPES = "text input_text output_text refusal image_url input_image file input_file input_audio audio_url"
PARTS = st.sampled_from([None, 1, "a", {}]) | st.builds(
    lambda kind, flat, nested: {"type": kind} | flat | nested,
    st.sampled_from(TYPES.split()),
    FLAT,
    st.dictionaries(st.sampled_from(["image_url", "file", "input_audio"]), FLAT | st.just("u"), max_size=1),
)


@given(st.lists(PARTS, min_size=1, max_size=3), st.sampled_from(["user", "assistant"]))
def test_any_parts_are_written_back_as_they_came(parts, role):
    for key, home in (("messages", CHAT), ("input", RESPONSES)):
        assert contents(stored_and_written({key: [{"role": role, "content": parts}]}, home)) == [parts]


def test_both_formats_read_as_the_same_parts():
    chat = [
        {"type": "text", "text": "Look"},
        {"type": "image_url", "image_url": {"url": PNG, "detail": "original"}},
        {"type": "file", "file": {"file_id": "f"}},
    ]
    responses = [
        {"type": "input_text", "text": "Look"},
        {"type": "input_image", "image_url": PNG, "detail": "original"},
        {"type": "input_file", "file_id": "f"},
    ]
    parts = TextPart("Look"), ImagePart(PNG, detail="original"), FilePart(file_id="f")
    for key, home, spelled in (("messages", CHAT, chat), ("input", RESPONSES, responses)):
        assert read_request({key: [{"role": "user", "content": spelled}]}, home).items[0].content == parts
        assert contents(write_request(Request(items=(Message("user", parts),)), home).body) == [spelled]


def test_a_tools_image_reaches_responses_and_is_reported_on_chat():
    request = Request(items=(Call("a", "plot", "{}"), Result("a", (TextPart("Done"), ImagePart(PNG)))))
    assert write_request(request, RESPONSES).body["input"][1]["output"][1]["image_url"] == PNG
    chat = write_request(request, CHAT)
    image, why = "[image: image/png, 8 B]", "because Chat Completions takes only text from a tool"
    assert chat.body["messages"][1]["content"] == f"Done\n{image} was left out, {why}."
    assert list(map(str, chat.left_out)) == [f"{image}, {why}. The model is told so"]


@pytest.mark.parametrize(
    ("part", "shown"),
    [
        (ImagePart(PNG), "[image: image/png, 8 B]"),
        (ImagePart("iVBORw0KGgo="), "[image: image/png, 8 B]"),
        (FilePart("a.pdf", "data:application/pdf;base64,AA=="), "[file: a.pdf, 1 B]"),
        (OpaquePart({"type": "video", "data": "AA=="}), "[video]"),
        (RefusalPart("No."), "No."),
    ],
)
def test_a_part_that_is_not_text_is_shown_by_name(part, shown):
    assert Result("a", (TextPart("Done"), part)).shown == f"Done\n{shown}"


def test_plain_text_is_stored_as_a_string():
    assert '"content":"Hi"' in records.dump(Message("user", "Hi"), Item)
