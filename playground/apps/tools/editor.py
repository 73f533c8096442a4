"""The tool editor's page, and what its form and buttons do."""

import keyword
import re
import secrets
import time
from contextlib import suppress
from copy import deepcopy
from typing import Literal

from asgiref.sync import async_to_sync
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import profile_for
from playground.apps.providers.tool_secrets import save_headers
from playground.apps.runs.models import Session
from playground.apps.runs.state import version_of
from playground.apps.tools.field_form import EditedFields, apply_form, fields_of
from playground.apps.tools.library import add_tools, shelve
from playground.apps.tools.review import Review
from playground.apps.web import go_to, typed, whole_number
from playground.apps.workbench.editing import changing, fill, session_of, unless_changed_elsewhere
from playground.core import jsontext, limits
from playground.core.jsontext import as_object
from playground.core.loop.execution import answer
from playground.core.loop.plan import parse_object
from playground.core.loop.setup import NO_PARAMETERS, MockCase, Tool
from playground.core.phrases import InputError, _
from playground.core.schemas.repair import make_strict
from playground.core.schemas.strict import Profile


def _tool_of(session: Session, key: str) -> Tool:
    if tool := session.setup.tool(key):
        return tool
    raise Http404


@require_GET
def page(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    session = session_of(request, session_id)
    tool = _tool_of(session, key)
    review = Review(request.user, session.setup, tool, EditedFields())
    return _draw(request, "page", session, review, tab=secrets.token_hex(8))


def _draw(request: SignedIn, template: str, session: Session, review: Review, **more: object) -> HttpResponse:
    context = {
        "session": session,
        "review": review,
        "tool": review.tool,
        "errors": review.errors,
        "version": version_of(review.tool),
        "first_argument": next(iter(_argument_names(review.tool)), ""),
    }
    return render(request, f"tools/{template}.html", context | more)


@require_POST
def save(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    post = request.POST
    with changing(request, session_id) as session:
        tool = _tool_of(session, key)
        with unless_changed_elsewhere(request, session, tool):
            outcome = _fill_tool(tool, post)
            if "make_strict" in post.get("actions", "").split():
                _make_strict(tool, outcome, profile_for(request.user, session.setup))
            if "headers" in post:
                save_headers(request.user, tool, typed(post, "headers"))
        if post.get("duplicate"):
            copy = add_tools(request.user, session, [deepcopy(tool)])[0]
            redirect = reverse("tool", args=[session.pk, copy.key])
    if post.get("duplicate"):
        return go_to(redirect)
    if post.get("shelve"):
        shelve(request.user, tool)
    sample = typed(post, "sample") if "sample" in post else None
    start = whole_number(post.get("start"))
    review = Review(request.user, session.setup, tool, outcome, start, sample, _case_numbers(post))
    if review.lacks_sample and (post.get("write_sample") or post.get("try")):
        review.typed_sample = review.write_sample()
    tried = post.get("try") and _try(review, confirmed=post["try"] == "confirmed")
    return _draw(request, "saved", session, review, tried=tried)


def _make_strict(tool: Tool, outcome: EditedFields, profile: Profile) -> None:
    # The JSON may have been broken since Apply was pressed, and must be saved all the same.
    with suppress(InputError):
        repaired = make_strict(parse_object(tool.parameters.strip() or NO_PARAMETERS), profile)
        tool.parameters, tool.strict = jsontext.pretty(repaired.schema), "on"
        outcome.ids.catch_up(fields_of(tool.parameters))


def _fill_tool(tool: Tool, post: QueryDict) -> EditedFields:
    fill(tool, post)
    _fill_cases(tool, post)
    tool.unreviewed = tool.unreviewed and not post.get("allow")
    outcome = apply_form(tool, post)
    # Only a form that was drawn for a source with effects can turn the asking off.
    has_effects = tool.source == "mcp" or (tool.source == "http" and tool.http_method != "GET")
    if has_effects and post.get("effects_shown") != tool.source:
        tool.confirm = True
    if tool.source == "mock" and "mock" not in post and not tool.mock:
        echoed = (f'"{name}": {{{{{name}}}}}' for name in _argument_names(tool))
        tool.mock = "{" + ", ".join([*echoed, '"result": "ok"']) + "}"
    if tool.source == "python" and "code" not in post and not tool.code:
        name = tool.name.strip() if _is_identifier(tool.name.strip()) else "handle"
        tool.code = f'def {name}({", ".join(_argument_names(tool))}):\n    return {{"result": "ok"}}\n'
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


def _case_numbers(post: QueryDict) -> list[str]:
    """A case keeps its number on the page when an earlier one is removed."""
    return [found[1] for name in post if (found := re.fullmatch(r"case([0-9]{1,15})\.result", name))]


def _fill_cases(tool: Tool, post: QueryDict) -> None:
    if "cases" not in post:
        return
    numbers = _case_numbers(post)
    if len(numbers) > limits.MOST_MOCK_CASES:
        raise InputError(_("A mock can have at most %(limit)s cases.", limit=limits.MOST_MOCK_CASES))
    tool.cases = [MockCase() for _number in numbers]
    for number, case in zip(numbers, tool.cases, strict=True):
        fill(case, post, f"case{number}.")


def _try(review: Review, confirmed: bool) -> Literal["", "unconfirmed", "answered"]:
    """Answers the sample call as a run would."""
    record, source = review.verdict, review.handler.source
    if record is None or record.rejection or source is None:
        return ""
    if source.has_effects and not confirmed:
        return "unconfirmed"
    async_to_sync(answer)(record, source, time.time())
    return "answered"


@require_POST
def delete(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    with changing(request, session_id) as session:
        session.setup.tools.remove(_tool_of(session, key))
    return go_to(session.get_absolute_url())
