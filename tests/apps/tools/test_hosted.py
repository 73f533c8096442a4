import json

import pytest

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
