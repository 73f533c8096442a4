"""The tool editor's page, and what its form and buttons do."""

import keyword
import secrets
import time
from copy import deepcopy

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground import jsontext, limits
from playground.accounts.models import SignedIn
from playground.authoring.field_form import Outcome, apply_form
from playground.authoring.review import Review
from playground.authoring.shelving import add_tools, shelve
from playground.jsontext import as_object
from playground.loop.execution import answer
from playground.loop.plan import parse_object
from playground.loop.setup import NO_PARAMETERS, MockCase, Tool
from playground.phrases import InputError, _
from playground.providers.choices import profile_for
from playground.providers.tool_secrets import save_headers
from playground.runs.models import Session
from playground.runs.state import version_of
from playground.schemas.repair import make_strict
from playground.workbench.editing import (
    changing,
    fill,
    session_of,
    typed,
    unless_changed_elsewhere,
    whole_number,
)


def _tool_of(session: Session, key: str) -> Tool:
    if tool := session.setup.tool(key):
        return tool
    raise Http404


@require_GET
def page(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    session = session_of(request, session_id)
    tool = _tool_of(session, key)
    review = Review(request.user, session.setup, tool, Outcome(tool.parameters), 0, None)
    return _draw(request, "page", session, review, tab=secrets.token_hex(8))


def _draw(request: SignedIn, template: str, session: Session, review: Review, **more: object) -> HttpResponse:
    context = {"session": session, "review": review, "tool": review.tool, "errors": review.errors}
    return render(
        request, f"authoring/{template}.html", {**context, "version": version_of(review.tool), **more}
    )


@require_POST
def save(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    post = request.POST
    with changing(request, session_id) as session:
        tool = _tool_of(session, key)
        with unless_changed_elsewhere(request, session, tool):
            outcome = _fill_tool(tool, post)
            if post.get("make_strict"):
                schema = parse_object(tool.parameters.strip() or NO_PARAMETERS)
                repaired = make_strict(schema, profile_for(request.user, session.setup))
                tool.parameters, tool.strict = jsontext.pretty(repaired.schema), "on"
            if "headers" in post:
                save_headers(request.user, tool, typed(post, "headers"))
        if post.get("duplicate"):
            copy = add_tools(request.user, session, [deepcopy(tool)])[0]
            redirect = reverse("tool", args=[session.pk, copy.key])
    if post.get("duplicate"):
        return HttpResponse(headers={"HX-Redirect": redirect})
    if post.get("shelve"):
        shelve(request.user, tool)
    sample = typed(post, "sample") if "sample" in post else None
    review = Review(request.user, session.setup, tool, outcome, whole_number(post.get("start")), sample)
    return _draw(request, "saved", session, review, tried=post.get("try") and _try(review))


def _fill_tool(tool: Tool, post: QueryDict) -> Outcome:
    fill(tool, post)
    tool.unreviewed = tool.unreviewed and not post.get("allow")
    outcome = apply_form(tool.parameters, post)
    tool.parameters = outcome.text
    # Only a form that was drawn for a request with effects can turn the asking off.
    if tool.source == "http" and tool.http_method != "GET" and "effects_shown" not in post:
        tool.confirm = True
    if tool.source == "mock" and "mock" not in post and not tool.mock:
        echoed = (f'"{name}": {{{{{name}}}}}' for name in _argument_names(tool))
        tool.mock = "{" + ", ".join([*echoed, '"result": "ok"']) + "}"
    if tool.source == "python" and "code" not in post and not tool.code:
        name = tool.name.strip() if _is_identifier(tool.name.strip()) else "handle"
        tool.code = f'def {name}({", ".join(_argument_names(tool))}):\n    return {{"result": "ok"}}\n'
    _fill_cases(tool, post)
    return outcome


def _is_identifier(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def _argument_names(tool: Tool) -> list[str]:
    if tool.kind == "custom":
        return ["input"]
    try:
        return list(filter(_is_identifier, as_object(parse_object(tool.parameters).get("properties"))))
    except InputError:
        return []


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
        argument = tool.cases[-1].argument if tool.cases else next(iter(_argument_names(tool)), "")
        tool.cases.append(MockCase(argument, result=tool.mock))


def _try(review: Review) -> bool:
    """Answers the sample call as a run would."""
    record, source = review.verdict, review.handler.source
    if record is None or record.rejection or source is None:
        return False
    async_to_sync(answer)(record, source, time.time())
    return True


@require_POST
def delete(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    with changing(request, session_id) as session:
        session.setup.tools.remove(_tool_of(session, key))
    return HttpResponse(headers={"HX-Redirect": session.get_absolute_url()})
