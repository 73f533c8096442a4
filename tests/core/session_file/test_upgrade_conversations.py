import pytest

from playground.core import records
from playground.core.session_file.upgrade import conversations
from playground.core.wire.content import FilePart, ImagePart, RefusalPart, TextPart
from playground.core.wire.conversation import Item


def message(content, refusal="", endpoint="chat", role="assistant"):
    origin = {"endpoint": endpoint, "provider": ""}
    return {"origin": origin, "role": role, "content": content, "refusal": refusal, "type": "message"}


@pytest.mark.parametrize(
    ("old", "content"),
    [
        (message("Hi"), "Hi"),
        (message("", "No."), (RefusalPart("No."),)),
        (message([], "No.", "responses"), (RefusalPart("No."),)),
        (
            message([{"type": "output_text", "text": "Hi", "annotations": []}], "No.", "responses"),
            (TextPart("Hi", extra={"annotations": []}), RefusalPart("No.")),
        ),
        (message([{"type": "file", "file": {"file_id": "f"}}], role="user"), (FilePart(file_id="f"),)),
        (
            {"type": "result", "call_id": "a", "output": [{"type": "input_image", "file_id": "f"}]},
            (ImagePart(file_id="f"),),
        ),
    ],
)
def test_version_1_content_becomes_parts_once(old, content):
    upgraded = conversations.items([old])
    item = records.adapter(Item).validate_python(upgraded[0], extra="forbid")
    assert (item.content if item.type == "message" else item.output) == content
    assert conversations.items(upgraded) == upgraded
    assert conversations.round_({"reply": {"items": [old]}}) == {"reply": {"items": upgraded}}


@pytest.mark.parametrize("junk", [None, 1, [None], [{"role": "user", "content": 1}], {"reply": None}])
def test_what_is_not_an_item_is_left_for_validation(junk):
    assert conversations.items(junk) == conversations.round_(junk) == junk
