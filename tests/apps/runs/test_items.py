import base64
import json
import re

import pytest
from openai.types.responses import ResponseOutputItem

from playground.core.wire.item_types import ITEM_TYPES
from tests.apps.runs.test_approvals import answer_url
from tests.hosted_items import APPROVAL, IMAGE, SHELL, WEB_SEARCH, message
from tests.person import words
from tests.sdk_types import by_type, example_of
from tests.standin import response


@pytest.fixture
def session(owner, stand_in):
    return owner.new_session(provider=owner.add_provider(stand_in.url), model="small", endpoint="responses")


def test_every_item_has_a_card_in_which_text_stays_text(owner, stand_in, session):
    output = [example_of(model) for name, model in by_type(ResponseOutputItem).items() if name in ITEM_TYPES]
    output = [item | {"id": f"id_{index}", "status": "completed"} for index, item in enumerate(output)]
    stand_in.will(response(*output, {"type": "teleport_call", "to": "Mars"}))
    owner.run(session, until="waiting")
    page = owner.get(session).text
    for item in output:
        assert f'aria-label="{ITEM_TYPES[item["type"]].title}"' in page
    assert re.search(r'unknown type teleport_call.*"Mars"', words(page).replace("&quot;", '"'))
    assert not re.search(r"<b>\w", page)


def test_a_conversation_goes_on_after_an_item_of_an_unknown_type(owner, stand_in, session):
    unknown = {"type": "teleport_call", "id": "tp_1", "to": "Mars"}
    stand_in.will(response(unknown), response(message("Done.")))
    owner.run(session, after=owner.run(session))
    assert unknown in stand_in.bodies[1]["input"]


def test_links_go_only_to_the_web_and_no_image_is_fetched(owner, stand_in, session):
    cited = [
        {"type": "url_citation", "url": url, "title": "Yr", "start_index": 0, "end_index": 5}
        for url in ("https://yr.example@example.com/a?b=1&c", "javascript:alert(1)")
    ]
    plot = {
        "type": "code_interpreter_call",
        "outputs": [{"type": "image", "url": "https://example.com/p.png"}],
    }
    drawing = IMAGE | {"id": "ig_2", "result": base64.b64encode(b"<svg>" * 20).decode()}
    stand_in.will(response(WEB_SEARCH, IMAGE, drawing, plot, message("Sunny today.", *cited)))
    owner.run(session)
    for page in (owner.get(session).text, owner.get(owner.share(session)[0]).text):
        assert re.findall(r'<a href="([^"]+)"\s+target="_blank"\s+rel="noopener noreferrer"', page) == [
            "https://example.com/oslo",
            "https://yr.example@example.com/a?b=1&amp;c",
        ]
        assert "Yr example.com Sunny" in words(page)
        assert 'href="javascript' not in page
        [drawn] = re.findall(r'<img[^>]+src="([^"]+)"', page.partition("Web search")[2])
        assert not drawn.startswith("http")
        assert page.count("oslo weather\nyr oslo") == 1


def test_a_run_waits_for_the_person_and_can_be_imported(owner, stand_in, session):
    stand_in.will(response(APPROVAL, SHELL), response(message("Done.")))
    owner.run(session, until="waiting")
    assert "delete_page" in owner.reads(owner.import_file(owner.get(f"{session}export/").content))
    url = answer_url(owner.get(session).text)
    shell = {"slot-1": "", "slot-1.verdict": "approve", "slot-1.stdout0": "a.py"}
    assert "Choose" in owner.post(url, expect=422, **{"slot-0": ""}, **shell).text
    owner.post(url, **{"slot-0": "", "slot-0.verdict": "deny", "slot-0.reason": "Not Home."}, **shell)
    owner.wait(session, "complete")
    denial, output = stand_in.bodies[1]["input"][-2:]
    assert (denial["approve"], denial["reason"]) == (False, "The user denied this call. Not Home.")
    assert output["output"][0]["stdout"] == "a.py"


def test_an_imported_history_has_the_same_cards(owner):
    cited = {"type": "file_citation", "file_id": "file-1", "filename": "rates.pdf", "index": 3}
    history = [{"role": "user", "content": "Go."}, WEB_SEARCH, message("Sunny.", cited)]
    opened = owner.post("/doctor/open/", text=json.dumps({"model": "m", "input": history}))
    page = owner.reads(opened.headers.get("HX-Redirect") or opened.url.path)
    assert ("Web search" in page, "yr oslo" in page, "rates.pdf" in page) == (True, True, True)


@pytest.fixture
def approved(owner, stand_in, session):
    """A run in which an approved MCP call was made."""
    made = APPROVAL | {"type": "mcp_call", "id": "mcp_1", "approval_request_id": APPROVAL["id"]}
    stand_in.will(response(APPROVAL), response(made, message("Done.")), response(message("Again.")))
    run = owner.run(session, until="waiting")
    owner.post(answer_url(owner.get(session).text), **{"slot-0": "", "slot-0.verdict": "approve"})
    owner.wait(session, "complete")
    return run


def test_running_on_from_an_approval_asks_for_it_again(owner, stand_in, session, approved):
    owner.run(session, again=approved, position=0, until="waiting")
    assert len(stand_in.bodies) == 2
    owner.post(answer_url(owner.get(session).text), **{"slot-0": "", "slot-0.verdict": "approve"})
    owner.wait(session, "complete")
    assert stand_in.bodies[2]["input"][-1]["approve"] is True


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [({"position": 1, "do": "delete"}, False), ({"position": 1, "do": "save", "edited": "Gone."}, True)],
)
def test_a_draft_keeps_an_approval_only_with_its_call(owner, stand_in, session, approved, change, is_kept):
    owner.post(f"{session}write/", again=approved, after=approved, **change)
    owner.run(session, after=owner.run_ids(session)[-1])
    assert [item["approve"] for item in stand_in.bodies[2]["input"] if "approve" in item] == [is_kept]
