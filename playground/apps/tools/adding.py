"""Add tools to a session: blank, pasted, described, or from the library."""

from dataclasses import dataclass, replace

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import choices_for, pick, profile_for
from playground.apps.providers.tool_secrets import forget_secrets
from playground.apps.runs.models import Session
from playground.apps.tools.describing import describe
from playground.apps.tools.library import add_tools
from playground.apps.tools.models import LibraryTool, hidden_from_others
from playground.apps.web import cleaned, go_to, reload_page
from playground.apps.workbench.forms import Count, Flag, Text, one_of
from playground.apps.workbench.saving import changing, session_of
from playground.core import jsontext
from playground.core.findings import Finding
from playground.core.loop.deferring import searches
from playground.core.loop.from_request import hosted_tool, tool_from
from playground.core.loop.hosted_starters import HOSTED_STARTERS
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import PythonSetup
from playground.core.phrases import InputError, _
from playground.core.schemas.importers import ImportedTool, Pasted, read_paste
from playground.core.schemas.repair import Change, make_strict
from playground.core.schemas.strict import Profile, check_schema


class _AddingForm(forms.Form):
    paste = Text()
    wish = Text()
    strict = Flag()
    library = Count()
    hosted = one_of("", *HOSTED_STARTERS)


@dataclass(frozen=True)
class Candidate:
    tool: Tool
    changes: list[Change]
    # Why it is not strict, although that was asked for.
    obstacles: list[Finding]


def candidate_for(imported: ImportedTool, strict: bool, profile: Profile) -> Candidate:
    definition, changes, obstacles = imported.definition, [], []
    if definition.parameters and definition.parameters.get("type") == "object":
        # MCP and Anthropic write "no arguments" without properties, which OpenAI refuses.
        definition = replace(
            definition,
            parameters=definition.parameters | {"properties": definition.parameters.get("properties", {})},
        )
    if definition.kind == "function" and strict:
        repaired = make_strict(definition.parameters or {"type": "object"}, profile)
        obstacles = repaired.remaining
        definition = replace(definition, strict=not obstacles)
        if not obstacles:
            definition, changes = replace(definition, parameters=repaired.schema), repaired.changes
    elif definition.strict and definition.parameters:
        found = check_schema(definition.parameters, strict=True, profile=profile)
        obstacles = [finding for finding in found if finding.severity == "error"]
    tool = tool_from(definition)
    if imported.handler:
        tool.source = PythonSetup(imported.handler, imported.function)
    return Candidate(tool, changes, obstacles)


def _candidates(pasted: Pasted, strict: bool, profile: Profile) -> list[Candidate]:
    candidates = [candidate_for(tool, strict, profile) for tool in pasted.tools]
    for position, written in pasted.hosted:
        candidates.insert(position, Candidate(hosted_tool(written), [], []))
    return candidates


def _read(request: SignedIn, session: Session, text: str, strict: bool) -> dict[str, object]:
    if not text.strip():
        return {}
    try:
        pasted = read_paste(text)
    except InputError as error:
        return {"failure": error.message}
    profile = profile_for(request.user, session.setup)
    return {"pasted": pasted, "candidates": _candidates(pasted, strict, profile)}


@require_GET
def page(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    provider = next(
        (choice for choice in choices_for(request.user) if choice.key == session.setup.provider), None
    )
    context = {"session": session, "provider": provider, "library": LibraryTool.open_to(request.user)}
    return render(request, "tools/add.html", context | {"hosted": HOSTED_STARTERS})


@require_POST
def preview(request: SignedIn, session_id: int) -> HttpResponse:
    session, post = session_of(request, session_id), request.POST
    form = cleaned(_AddingForm(post))
    text, refill, strict = form["paste"], False, form["strict"]
    if upload := request.FILES.get("file"):
        text, refill = jsontext.decode(upload.read()), True
    elif "wish" in post:
        provider = pick(choices_for(request.user), session.setup.provider)
        text, refill, strict = describe(provider, session.setup, form["wish"]), True, True
    context = {
        "session": session,
        "text": text,
        "refill": refill,
        "strict": strict,
        "described": "wish" in post,
    }
    return render(request, "tools/previewed.html", context | _read(request, session, text, strict))


@require_POST
def add(request: SignedIn, session_id: int) -> HttpResponse:
    post = request.POST
    form = cleaned(_AddingForm(post))
    if "library" in post:
        entry = get_object_or_404(LibraryTool.open_to(request.user), pk=form["library"])
        tools = [entry.tool_for(request.user)]
    elif form["hosted"]:
        tools = [hosted_tool(HOSTED_STARTERS[form["hosted"]].json)]
    elif "paste" in post:
        profile = profile_for(request.user, session_of(request, session_id).setup)
        tools = [each.tool for each in _candidates(read_paste(form["paste"]), form["strict"], profile)]
    else:
        tools = [Tool(name="new_tool")]
    with changing(request, session_id) as session:
        if "paste" in post and searches(session.setup.tools):
            # One tool search serves all deferred tools.
            tools = [tool for tool in tools if not searches([tool])]
        added = add_tools(request.user, session, tools)
    if len(added) != 1 or "library" in post:
        return go_to(session.get_absolute_url())
    return go_to(reverse("tool", args=[session.pk, added[0].key]) + ("" if form["hosted"] else "?new"))


@require_POST
def forget(request: SignedIn, tool_id: int) -> HttpResponse:
    entry = get_object_or_404(request.user.library, pk=tool_id)
    entry.delete()
    forget_secrets(request.user, entry.tool)
    return HttpResponse()


@require_POST
def offer(request: SignedIn, tool_id: int) -> HttpResponse:
    """Put a library tool on the team shelf, or take it off. An admin can take off anyone's."""
    entries = LibraryTool.open_to(request.user) if request.user.is_admin else request.user.library.all()
    entry = get_object_or_404(entries, pk=tool_id)
    if request.user.is_learner and not entry.on_shelf:
        raise InputError(_("The team shelf is for members. Ask an admin if you need it."))
    is_review = "review" in request.POST and not entry.on_shelf
    if is_review and (hidden := hidden_from_others(entry.owner, entry.tool)):
        return render(request, "tools/shelf_review.html", {"entry": entry, "hidden": hidden})
    entry.on_shelf = not entry.on_shelf
    entry.save(update_fields=["on_shelf"])
    return reload_page()
