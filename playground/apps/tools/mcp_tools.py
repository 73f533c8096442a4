"""Connect to an MCP server, and add the tools that are picked from its list."""

import re
from dataclasses import replace
from typing import Any

from asgiref.sync import async_to_sync
from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import profile_for
from playground.apps.providers.tool_secrets import save_headers
from playground.apps.tools.adding import candidate_for
from playground.apps.tools.library import add_tools
from playground.apps.web import cleaned, go_to
from playground.apps.workbench.forms import Flag, Text, Texts
from playground.apps.workbench.saving import changing, session_of
from playground.core.jsontext import Json
from playground.core.loop.connection import parse_headers
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import (
    McpSetup,
)
from playground.core.loop.sources.mcp import McpServer
from playground.core.phrases import InputError, _
from playground.core.schemas.importers import ImportedTool
from playground.core.schemas.strict import Profile
from playground.core.wire.conversation import ToolDefinition

# OpenAI allows 64 characters, and a name that is taken gets a number.
_LONGEST_NAME = 60


class _ServerForm(forms.Form):
    url = Text()
    headers = Text()
    picked = Texts()
    strict = Flag()


def _listed(request: SignedIn, form: dict[str, Any]) -> list[Json]:
    server = McpServer(form["url"], parse_headers(form["headers"]), request.user.network)
    return async_to_sync(server.tools)()


@require_POST
def connect(request: SignedIn, session_id: int) -> HttpResponse:
    context: dict[str, object] = {"session": session_of(request, session_id)}
    try:
        context["tools"] = _listed(request, cleaned(_ServerForm(request.POST)))
    except InputError as error:
        context["failure"] = error.message
    return render(request, "tools/mcp_tools.html", context)


def _tool_from(listed: Json, url: str, strict: bool, profile: Profile) -> Tool:
    name = re.sub(r"[^a-zA-Z0-9_-]+", "_", listed["name"])[:_LONGEST_NAME] or "tool"
    definition = ToolDefinition(name, listed["description"], parameters=listed["inputSchema"], strict=False)
    tool = candidate_for(ImportedTool(definition), strict, profile).tool
    return replace(tool, source=McpSetup(url, listed["name"]), confirm=True)


@require_POST
def add(request: SignedIn, session_id: int) -> HttpResponse:
    form = cleaned(_ServerForm(request.POST))
    profile = profile_for(request.user, session_of(request, session_id).setup)
    if not (picked := set(form["picked"])):
        raise InputError(_("Pick at least one tool."))
    listed = [tool for tool in _listed(request, form) if tool["name"] in picked]
    if len(listed) < len(picked):
        raise InputError(_("The server no longer lists all of these tools. Connect again."))
    tools = [_tool_from(tool, form["url"].strip(), form["strict"], profile) for tool in listed]
    with changing(request, session_id) as session:
        for tool in add_tools(request.user, session, tools):
            save_headers(request.user, tool.use(McpSetup), form["headers"])
    return go_to(session.get_absolute_url())
