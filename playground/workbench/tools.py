"""The tool editor."""

import secrets
from typing import Any

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground import limits
from playground.accounts.models import SignedIn
from playground.loop.plan import plan_tool
from playground.loop.setup import MockCase, Tool
from playground.phrases import InputError, _
from playground.runs.models import Session
from playground.runs.state import version_of
from playground.workbench.editing import changing, fill, session_of, unless_changed_elsewhere
from playground.workbench.views import save_setup


def tool_of(session: Session, key: str) -> Tool:
    if tool := session.setup.tool(key):
        return tool
    raise Http404


@require_POST
def add(request: SignedIn, session_id: int) -> HttpResponse:
    if "base" in request.POST:
        save_setup(request, session_id)
    with changing(request, session_id) as session:
        tools = session.setup.tools
        if len(tools) >= limits.MOST_TOOLS:
            raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
        taken = {tool.name for tool in tools}
        names = ("new_tool", *(f"new_tool_{number}" for number in range(2, len(tools) + 3)))
        tools.append(tool := Tool(name=next(name for name in names if name not in taken)))
    return HttpResponse(headers={"HX-Redirect": reverse("tool", args=[session.pk, tool.key]) + "?new"})


@require_GET
def page(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    session = session_of(request, session_id)
    return render(
        request, "tools/page.html", _context(session, tool_of(session, key)) | {"tab": secrets.token_hex(8)}
    )


@require_POST
def save(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    with changing(request, session_id) as session:
        tool = tool_of(session, key)
        with unless_changed_elsewhere(request, session, tool):
            fill(tool, request.POST)
            _fill_cases(tool, request.POST)
    return render(request, "tools/saved.html", _context(session, tool))


def _fill_cases(tool: Tool, post: QueryDict) -> None:
    if "cases" not in post:
        return
    tool.cases = []
    for index in range(limits.MOST_MOCK_CASES):
        if f"case{index}.result" in post and post.get("remove_case") != str(index):
            fill(case := MockCase(), post, f"case{index}.")
            tool.cases.append(case)
    if post.get("add_case"):
        if len(tool.cases) >= limits.MOST_MOCK_CASES:
            raise InputError(_("A mock can have at most %(limit)s cases.", limit=limits.MOST_MOCK_CASES))
        tool.cases.append(MockCase(tool.cases[-1].argument if tool.cases else "", result=tool.mock))


def _context(session: Session, tool: Tool) -> dict[str, Any]:
    _definition, _handler, problems = plan_tool(tool)
    errors = {problem.field: problem.message for problem in problems}
    return {"session": session, "tool": tool, "version": version_of(tool), "errors": errors}


@require_POST
def delete(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    with changing(request, session_id) as session:
        session.setup.tools.remove(tool_of(session, key))
    return HttpResponse(headers={"HX-Redirect": session.get_absolute_url()})
