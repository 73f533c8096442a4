"""A fork or an import asks for what was hidden from it, and for nothing else."""

from playground.apps.providers.tool_secrets import saved_headers
from playground.apps.runs.models import Session


def session_at(path):
    return Session.objects.get(pk=path.split("/")[2])


def with_mcp_tools(owner):
    """Three tools of one server, and one of another."""
    urls = ["https://mcp.example/a"] * 3 + ["https://mcp.example/b"]
    tools = [
        {"key": f"t{n}", "name": f"tool_{n}", "source": {"kind": "mcp", "url": url}}
        for n, url in enumerate(urls)
    ]
    setup = {"provider": "simulator", "model": "simulator", "tools": tools}
    session = owner.import_file({"format": "fc-playground-session", "version": 2, "setup": setup})
    for tool in tools:
        owner.post(f"{session}tools/{tool['key']}/save/", overwrite=1, allow=1)
    for tool in tools:
        owner.post(f"{session}tools/{tool['key']}/save/", overwrite=1, headers=f"X-Key: owners-{tool['key']}")
    return session


def headers_in(path):
    session = session_at(path)
    return [saved_headers(session.owner, tool.source).get("X-Key") for tool in session.setup.tools]


def test_an_mcp_servers_headers_are_entered_once(owner):
    session = with_mcp_tools(owner)
    assert headers_in(session) == [f"owners-t{n}" for n in range(4)]
    fork = owner.post(f"{owner.share(session)[0]}fork/").url.path
    for typed in ("mistyped", "mine"):
        owner.post(f"{fork}tools/t1/save/", overwrite=1, headers=f"X-Key: {typed}")
        assert headers_in(fork) == [typed, typed, typed, None]
    assert owner.reads(fork).count("Its secret headers were not shared") == 1
