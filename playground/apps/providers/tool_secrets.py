"""The secret headers of HTTP and MCP tools. They are bound to the host they were entered for."""

from playground.apps.accounts.models import User
from playground.apps.providers import vault
from playground.apps.providers.models import ToolSecret
from playground.core.loop.addresses import site_of
from playground.core.loop.setup import Tool
from playground.core.loop.sources.base import SourceError
from playground.core.loop.sources.build import Access
from playground.core.phrases import InputError, _


def _row(user: User, tool: Tool) -> ToolSecret | None:
    return (
        ToolSecret.objects.filter(owner=user, pk=int(tool.http_secret)).first() if tool.http_secret else None
    )


def saved_headers(user: User, tool: Tool) -> dict[str, str]:
    row = _row(user, tool)
    return vault.readable(row.sealed, site_of(tool.http_url)) if row else {}


def access_for(user: User) -> Access:
    def secret_headers(tool: Tool) -> dict[str, str]:
        headers = saved_headers(user, tool)
        if tool.http_secret and not headers:
            message = _("The saved headers are not for this host. Enter them again, or save the box empty.")
            raise SourceError("http_headers", message)
        return headers

    return Access(user.network, secret_headers)


def save_headers(user: User, tool: Tool, text: str) -> None:
    headers = vault.headers_from_form(text, saved_headers(user, tool))
    if headers and not site_of(tool.http_url):
        raise InputError(_("Enter the URL first: headers are sent only to the host they were saved for."))
    row = _row(user, tool) or ToolSecret(owner=user)
    if headers:
        row.sealed = vault.seal(headers, site_of(tool.http_url))
        row.save()
    elif row.pk:
        row.delete()
    tool.http_secret = str(row.pk or "")


def forget_secret(user: User, tool: Tool) -> None:
    if row := _row(user, tool):
        row.delete()


def copy_secret(user: User, tool: Tool) -> str:
    """A copy of a tool gets its own row, so that editing one's headers leaves the other's alone."""
    row = _row(user, tool)
    return str(ToolSecret.objects.create(owner=user, sealed=row.sealed).pk) if row else ""
