"""Attach images and files to a message, a typed result or a mock, and send them."""

import re

import pytest

from playground.apps.runs.models import StoredPiece, StoredRound
from playground.apps.workbench.models import Attachment
from playground.core.loop import files
from playground.core.pieces.piece import leaf
from tests.apps.workbench.test_writing import add, change, go_on
from tests.person import eventually
from tests.pictures import PDF, WAV, b64, png, url_of
from tests.shared import REQUEST_SCHEMAS, needs_data, wire_faults
from tests.standin import calls, says

CALL = ("get_weather", '{"city": "Oslo"}')


def attach(person, session, name, data, field="message", expect=None):
    """The fields that the form then holds."""
    answer = person.post(
        f"{session}attachments/?place={field}&field={field}", expect, files={"file": (name, data)}
    )
    return answer.text if expect else dict.fromkeys(re.findall(r'name="([\w-]+-with-\d+)"', answer.text), 1)


def last_request(person, session):
    run_id = person.run_ids(session)[-1]
    position = StoredRound.objects.filter(run=run_id).count() - 1
    return person.get(f"{session}wire/?round={run_id}.{position}&view=request&raw").json()


def send_one_of_each(owner, endpoint):
    session = owner.new_session(endpoint=endpoint)
    for name, data in (("a.jpg", png()), ("b.pdf", PDF), ("c.md", "# 東京".encode()), ("d.wav", WAV)):
        attached = attach(owner, session, name, data)
    owner.run(session, "Hello", **attached)
    assert not Attachment.objects.exists()
    return last_request(owner, session)


def test_chat_completions_gets_its_own_shapes_and_a_text_file_as_text(owner):
    assert send_one_of_each(owner, "chat")["messages"][-1]["content"] == [
        {"type": "text", "text": "Hello"},
        {"type": "image_url", "image_url": {"url": url_of(png())}},
        {"type": "file", "file": {"filename": "b.pdf", "file_data": url_of(PDF, "application/pdf")}},
        {"type": "text", "text": "[file: c.md, 8 B]\n# 東京"},
        {"type": "input_audio", "input_audio": {"data": b64(WAV), "format": "wav"}},
    ]


def test_responses_gets_its_own_shapes_and_is_told_of_the_sound(owner):
    assert send_one_of_each(owner, "responses")["input"][-1]["content"] == [
        {"type": "input_text", "text": "Hello"},
        {"type": "input_image", "image_url": url_of(png()), "detail": "auto"},
        {"type": "input_file", "filename": "b.pdf", "file_data": url_of(PDF, "application/pdf")},
        {"type": "input_file", "filename": "c.md", "file_data": url_of("# 東京".encode(), "text/markdown")},
        {"type": "input_text", "text": "[audio: wav, 44 B] was left out, because Responses takes no audio."},
    ]


@needs_data
@pytest.mark.parametrize("endpoint", ["chat", "responses"])
def test_files_in_a_message_and_a_result_fit_the_apis_schema(owner, endpoint):
    assert wire_faults(REQUEST_SCHEMAS[endpoint], send_one_of_each(owner, endpoint)) == []
    session = owner.new_session(endpoint=endpoint)
    for data in (png(), PDF, WAV):
        owner.post(f"{session}tools/get-weather/files/", files={"file": ("a", data)})
    owner.run(session)
    assert wire_faults(REQUEST_SCHEMAS[endpoint], last_request(owner, session)) == []


def test_an_attachment_outlasts_a_reload_until_it_is_removed(owner):
    session = owner.new_session()
    attached = attach(owner, session, "<b>.png", png())
    [field] = attached
    assert field in owner.get(session).text
    number = field.rpartition("-")[2]
    assert owner.get(f"{session}attachments/?show={number}").content == png()
    teammate = owner.bring_in()
    own = teammate.new_session()
    assert teammate.get(f"{own}attachments/?show={number}").status_code == 404
    teammate.post(f"{own}run/", 422, message="Hi", **attached)
    owner.post(f"{session}attachments/?place=message", remove=number)
    assert field not in owner.get(session).text
    assert "another tab" in owner.post(f"{session}run/", 422, message="Hi", **attached).text


def test_an_image_needs_no_text(owner):
    session = owner.new_session()
    owner.run(session, "", **attach(owner, session, "a.png", png()))
    assert [part["type"] for part in last_request(owner, session)["input"][0]["content"]] == ["input_image"]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.png", b"", "a.png is empty"),
        ("a.tiff", b"II*\0\x08\0", "not a PNG, JPEG, GIF or WebP"),
        ("a.png", png(200, 200), "larger than 98 KB"),
        ("a.png", png(150, 150, 1), "at most 20 images and files, of 98 KB together"),
    ],
    ids=range(4),
)
def test_a_refusal_names_its_cause_and_keeps_the_rest(owner, monkeypatch, name, data, said):
    monkeypatch.setattr(files, "FILE_BYTES", 100_000)
    monkeypatch.setattr(files, "FILES_BYTES", 100_000)
    session = owner.new_session()
    attach(owner, session, "first.png", png(150, 150))
    assert said in attach(owner, session, name, data, expect=422)
    assert [each.name for each in Attachment.objects.all()] == ["first.png"]


def test_on_chat_the_model_and_the_person_are_told_of_a_typed_results_image(owner, stand_in):
    session = owner.new_session(provider=owner.add_provider(stand_in.url), model="small", endpoint="chat")
    owner.edit_tool(session, source="ask")
    stand_in.will(calls(CALL), says("Ok"))
    run_id = owner.run(session, until="waiting")
    owner.post(
        f"/runs/{run_id}/0/answer/", **{"slot-0": "Map:"}, **attach(owner, session, "a.png", png(), "slot-0")
    )
    owner.wait(session, "complete")
    why = "because Chat Completions takes only text from a tool"
    assert (
        stand_in.bodies[-1]["messages"][-1]["content"]
        == f"Map:\n[image: image/png, 4 KB] was left out, {why}."
    )
    assert why in owner.reads(session)


def test_an_image_is_stored_once_however_many_rounds_repeat_it(owner):
    session, picture = owner.new_session(choice="required", force_every_round=1, round_cap=50), png(300, 300)
    owner.post(f"{session}tools/get-weather/files/", files={"file": ("a.png", png(20, 20))})
    owner.run(session, "Weather in Oslo?", until="capped", **attach(owner, session, "a.png", picture))
    eventually(lambda: not StoredRound.objects.filter(record_key=None).exists())
    assert StoredRound.objects.count() == 50
    large = StoredPiece.objects.filter(size__gt=len(picture) // 10).values_list("key", flat=True)
    assert list(map(bytes, large)) == [leaf(url_of(picture).encode()).key]


def test_files_are_attached_to_a_new_message_and_to_an_edited_result(owner):
    session = owner.new_session()
    owner.run(session, "Weather in Oslo?")
    change(owner, session, 1, slot=0, edited="Map:", **attach(owner, session, "a.png", png(), "edited"))
    attached = attach(owner, session, "b.pdf", PDF, "edited")
    refused = change(
        owner, session, expect=422, new="end", edited="Hi", **{"edited-role": "assistant"}, **attached
    )
    assert "cannot hold images or files" in refused.text
    add(owner, session, "user", **attached)
    sent = go_on(owner, session)["input"]
    [result] = (item["output"] for item in sent if "output" in item)
    assert [part["type"] for part in result] == ["input_text", "input_image"]
    assert [part["filename"] for part in sent[-1]["content"]] == ["b.pdf"]
    assert not Attachment.objects.exists()
