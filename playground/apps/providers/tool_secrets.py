"""The secret headers of HTTP and MCP tools. They are bound to the host they were entered for.

Headers that are entered before the URL is finished wait unbound, and are bound as soon as it is.
"""

from copy import deepcopy

from playground.apps.accounts.models import User
from playground.apps.providers import vault
from playground.apps.providers.models import ToolSecret
from playground.core.loop.addresses import site_of
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import McpSetup, RemoteSetup
from playground.core.loop.sources.base import SourceError
from playground.core.loop.sources.build import Access
from playground.core.phrases import _
from playground.core.secrets.signs import MASK

_UNBOUND = ""


def _row(user: User, source: RemoteSetup) -> ToolSecret | None:
    return ToolSecret.objects.filter(owner=user, pk=int(source.secret)).first() if source.secret else None


def saved_headers(user: User, source: RemoteSetup) -> dict[str, str]:
    row = _row(user, source)
    if row is None:
        return {}
    return vault.readable(row.sealed, site_of(source.url)) or vault.readable(row.sealed, _UNBOUND)


def headers_to_edit(user: User, source: RemoteSetup) -> str:
    missing = (f"{name}: {MASK}" for name in source.missing_headers)
    return "\n".join([*vault.headers_for_form(saved_headers(user, source)).splitlines(), *missing])


def access_for(user: User) -> Access:
    def secret_headers(source: RemoteSetup) -> dict[str, str]:
        headers = saved_headers(user, source)
        if source.secret and not headers:
            message = _("The saved headers are not for this host. Enter them again, or save the box empty.")
            raise SourceError("http_headers", message)
        return headers

    return Access(user.network, secret_headers)


def save_headers(user: User, source: RemoteSetup, text: str, url_finished: bool = True) -> None:
    headers = vault.headers_from_form(text, saved_headers(user, source))
    source.missing_headers = [name for name, value in headers.items() if MASK in value]
    headers = {name: value for name, value in headers.items() if MASK not in value}
    row = _row(user, source) or ToolSecret(owner=user)
    if headers:
        # What is bound to a host never comes loose from it.
        site = site_of(source.url)
        row.sealed = vault.seal(
            headers, site if url_finished or vault.readable(row.sealed, site) else _UNBOUND
        )
        row.save()
    elif row.pk:
        row.delete()
    source.secret = str(row.pk or "")


def save_for_server(
    user: User, source: RemoteSetup, tools: list[Tool], text: str, url_finished: bool
) -> None:
    """The tools of an MCP server that came from someone else get its headers together."""

    def headers_of(one: RemoteSetup) -> tuple[dict[str, str], list[str]]:
        return saved_headers(user, one), one.missing_headers

    before = headers_of(source)
    save_headers(user, source, text, url_finished)
    if not isinstance(source, McpSetup) or headers_of(source) == before:
        return
    for tool in tools:
        other = tool.source
        if not isinstance(other, McpSetup) or other is source or other.url.strip() != source.url.strip():
            continue
        # Until it is allowed, a tool also follows a correction.
        if (other.missing_headers or tool.unreviewed) and headers_of(other) == before:
            if row := _row(user, other):
                row.delete()
            other.secret, other.missing_headers = copy_secret(user, source), list(source.missing_headers)


def bind_headers(user: User, source: RemoteSetup) -> None:
    if (
        (site := site_of(source.url))
        and (row := _row(user, source))
        and (headers := vault.readable(row.sealed, _UNBOUND))
    ):
        row.sealed = vault.seal(headers, site)
        row.save()


def forget_secrets(user: User, tool: Tool) -> None:
    for source in tool.remote_sources:
        if row := _row(user, source):
            row.delete()


def with_own_secrets(user: User, tool: Tool) -> Tool:
    tool = deepcopy(tool)
    for source in tool.remote_sources:
        source.secret = copy_secret(user, source)
    return tool


def copy_secret(user: User, source: RemoteSetup) -> str:
    """A copy of a tool gets its own row, so that editing one's headers leaves the other's alone."""
    row = _row(user, source)
    return str(ToolSecret.objects.create(owner=user, sealed=row.sealed).pk) if row else ""
