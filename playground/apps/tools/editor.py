"""The tool editor's page, and what its form and buttons do."""

import secrets
import time
from contextlib import suppress
from copy import deepcopy
from typing import Literal

from asgiref.sync import async_to_sync
from django import forms
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import profile_for
from playground.apps.runs.models import Session
from playground.apps.runs.state import version_of
from playground.apps.tools.field_form import EditedFields, apply_form, fields_of
from playground.apps.tools.library import add_tools, save_to_library
from playground.apps.tools.review import Review
from playground.apps.tools.source_form import (
    argument_names,
    case_numbers,
    fill_headers,
    fill_source,
    function_choices,
    start_source,
)
from playground.apps.web import cleaned, go_to
from playground.apps.workbench.forms import Count, Flag, Text, fill, one_of
from playground.apps.workbench.saving import changing, session_of, unless_changed_elsewhere
from playground.core import jsontext
from playground.core.loop.deferring import add_search, describe_namespace, join_namespace
from playground.core.loop.execution import answer
from playground.core.loop.plan import parse_object
from playground.core.loop.setup import NO_PARAMETERS, Tool
from playground.core.loop.source_setups import HttpSetup, MockSetup
from playground.core.loop.sources.python import keep_function
from playground.core.phrases import InputError
from playground.core.schemas.repair import make_strict
from playground.core.schemas.strict import Profile
from playground.core.wire.hosted_tools import hosted_name


class _EditorForm(forms.Form):
    """What the editor posts besides the tool itself."""

    actions = Text()
    sample = Text()
    start = Count()
    duplicate = Flag()
    # The button "Save to library".
    shelve = Flag()
    if_taken = one_of("", "replace", "keep")
    write_sample = Flag()
    add_search = Flag()
    # The namespace whose description the form was drawn with.
    described_namespace = Text()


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
        "mock": review.tool.source_of(MockSetup),
        "http": review.tool.source_of(HttpSetup),
        "functions": function_choices(review.tool),
        "errors": review.errors,
        "version": version_of(review.tool),
        "first_argument": next(iter(argument_names(review.tool)), ""),
    }
    return render(request, f"tools/{template}.html", context | more)


@require_POST
def save(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    post = request.POST
    form = cleaned(_EditorForm(post))
    with changing(request, session_id) as session:
        tool = _tool_of(session, key)
        with unless_changed_elsewhere(request, session, tool):
            outcome = _fill_tool(tool, post)
            # A description that was drawn for one namespace must not replace another's.
            is_its_own = form["described_namespace"].strip() == tool.namespace.strip()
            (describe_namespace if is_its_own else join_namespace)(session.setup, tool)
            if form["add_search"]:
                add_search(session.setup)
            if "make_strict" in form["actions"].split():
                _make_strict(tool, outcome, profile_for(request.user, session.setup))
            headers_refused = fill_headers(request.user, tool, session.setup.tools, post)
        if form["duplicate"]:
            copy = add_tools(request.user, session, [deepcopy(tool)])[0]
            redirect = reverse("tool", args=[session.pk, copy.key])
    if form["duplicate"]:
        return go_to(redirect)
    library_save = form["shelve"] and save_to_library(request.user, tool, form["if_taken"])
    sample = form["sample"] if "sample" in post else None
    review = Review(request.user, session.setup, tool, outcome, form["start"], sample, case_numbers(post))
    if headers_refused:
        review.errors["http_headers"] = headers_refused
    if review.lacks_sample and (form["write_sample"] or post.get("try")):
        review.typed_sample = review.write_sample()
    tried = post.get("try") and not headers_refused and _try(review, confirmed=post["try"] == "confirmed")
    return _draw(
        request,
        "saved",
        session,
        review,
        tried=tried,
        library_save=library_save,
        headers_refused=headers_refused,
    )


def _make_strict(tool: Tool, outcome: EditedFields, profile: Profile) -> None:
    # The JSON may have been broken since Apply was pressed, and must be saved all the same.
    with suppress(InputError):
        repaired = make_strict(parse_object(tool.parameters.strip() or NO_PARAMETERS), profile)
        tool.parameters, tool.strict = jsontext.pretty(repaired.schema), "on"
        outcome.ids.catch_up(fields_of(tool.parameters))


def _fill_tool(tool: Tool, post: QueryDict) -> EditedFields:
    keep_function(tool)
    fill(tool, post)
    if tool.kind == "hosted":
        # While its JSON is half written, it keeps its name.
        with suppress(InputError):
            tool.name = hosted_name(parse_object(tool.definition))[:200] or tool.name
        return EditedFields()
    fill_source(tool, post)
    outcome = apply_form(tool, post)
    start_source(tool, post)
    return outcome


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
