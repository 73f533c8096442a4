import json
import re

import pytest

from playground.apps.tools.models import LibraryTool
from tests.person import words

SECRETS = ["plainword", "tenantpass", "Zx81kQ02mmA7", "hunter-two"]
MCP = {
    "type": "mcp",
    "server_label": "wiki",
    "server_url": "https://example.com/mcp?key=Zx81kQ02mmA7",
    "authorization": "plainword",
    "headers": {"X-Tenant": "tenantpass"},
}
SHELL = {
    "type": "shell",
    "environment": {
        "type": "container_auto",
        "network_policy": {
            "type": "allowlist",
            "allowed_domains": ["example.com"],
            "domain_secrets": [{"domain": "example.com", "name": "A", "value": "hunter-two"}],
        },
    },
}


def add(owner, session, kind, definition=None):
    editor = owner.post(f"{session}tools/add/", hosted=kind).headers["HX-Redirect"]
    if definition:
        owner.post(f"{editor}save/", overwrite=1, definition=definition)
    return editor


def test_it_is_added_from_the_list_checked_and_sent(owner):
    session = owner.new_session()
    assert "+ file_search" in owner.reads(f"{session}tools/")
    editor = add(owner, session, "file_search")
    assert "vs_example" in owner.reads(editor)
    saved = owner.post(f"{editor}save/", overwrite=1, definition='{\n"type": "web_search",\n"filter": {}}')
    assert "Line 3 The web_search tool is not known to take filter." in words(saved.text)
    owner.post(f"{editor}save/", overwrite=1, definition='{"type": "web_search"}', shelve=1)
    owner.run(session)
    request = json.loads(owner.export(session)["runs"][0]["rounds"][0]["request"])
    assert request["tools"][-1] == {"type": "web_search"}
    assert owner.reads(f"{session}tools/").count("web_search Add") == 1


@pytest.mark.parametrize("cut", [None, -1])
def test_its_credentials_never_leave(owner, cut):
    session = owner.new_session()
    for tool in (MCP, SHELL):
        add(owner, session, tool["type"], json.dumps(tool, indent=2)[:cut])
    if cut is None:
        owner.run(session)
    link, _id = owner.share(session)
    code = [
        owner.get(f"{session}wire/?view=code&language={name}").text for name in ("python", "node", "curl")
    ]
    shown = [json.dumps(owner.export(session)), owner.get(link).text, *code]
    assert all("wiki" in text for text in (shown[:2] if cut else shown))
    assert [secret for secret in SECRETS for text in shown if secret in text] == []


@pytest.mark.parametrize(
    ("pasted", "added"),
    [
        ({"type": "web_search"}, ["web_search"]),
        ([MCP, {"type": "function", "name": "ping"}, {"type": "shell"}], ["wiki", "ping", "shell"]),
        ({"type": "computer", "price": 900}, ["my_tool"]),
    ],
)
def test_a_paste_keeps_hosted_tools_in_their_places(owner, pasted, added):
    session = owner.new_session()
    owner.post(f"{session}tools/add/", paste=json.dumps(pasted))
    assert [tool["name"] for tool in owner.export(session)["setup"]["tools"][1:]] == added


def test_a_teammate_gets_it_from_the_shelf_without_its_credentials(owner):
    editor = add(owner, owner.new_session(), "mcp")
    owner.post(f"{editor}save/", overwrite=1, definition=json.dumps(MCP), shelve=1)
    owner.post(f"/library/{(entry := LibraryTool.objects.get().pk)}/shelf/")
    member = owner.bring_in()
    session = member.new_session()
    member.post(f"{session}tools/add/", library=entry)
    page = member.reads(f"{session}tools/{member.export(session)['setup']['tools'][1]['key']}/")
    assert [secret for secret in SECRETS if secret in page] == []
    assert "Write your own in place of [secret]" in page


def test_a_repair_leaves_a_hosted_tool_in_the_extra_body(owner):
    kept = {"tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"}}
    session = owner.new_session(extra_body=json.dumps(kept | {"top_pp": 1}))
    add(owner, session, "shell")
    owner.save(session, fix=re.search(r'data-fix="([^"]*top_pp)"', owner.get(session).text)[1])
    assert json.loads(owner.export(session)["setup"]["extra_body"]) == kept | {"top_p": 1}
    owner.save(session, endpoint="chat")
    assert "shell Responses only" in owner.reads(session)
