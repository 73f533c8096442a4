"""Edit a trial's cases, variants and settings until it starts."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import ProviderOption, choices_for, pick
from playground.apps.runs.changes import VariantChange, changes_in_words
from playground.apps.runs.storage.limit import check_storage
from playground.apps.trials.models import CASES, VARIANTS, Stage, Trial
from playground.apps.trials.planning import Outlook, outlook_for
from playground.apps.trials.templatetags.trials import digest
from playground.apps.trials.unsaved import fingerprint, refuse_to_lose
from playground.apps.web import typed, whole_number
from playground.apps.workbench.variant_form import VariantForm, read_form
from playground.core import jsontext, records
from playground.core.loop.settings import number_from
from playground.core.loop.setup import Variant
from playground.core.loop.variants import (
    MOST_VARIANTS,
    values_in,
    variant_from,
    varied,
)
from playground.core.phrases import InputError, Phrase, _
from playground.core.trials import trial as bounds
from playground.core.trials.cases import MOST_CASES, Case, case_from
from playground.core.trials.reading import read_cases
from playground.core.trials.variables import instructions_in, with_variables

T = TypeVar("T")

CASES_PER_PAGE = 25
_NUMBERS: dict[str, tuple[Phrase, type, int, int]] = {
    "repeats": (_("Repeats"), int, 1, bounds.MOST_RUNS),
    "concurrency": (_("Runs at once"), int, 1, bounds.MOST_CONCURRENCY),
    "most_dollars": (_("Cost limit ($)"), float, 0, bounds.MOST_DOLLARS),
    "most_tokens": (_("Token limit"), int, 1, bounds.MOST_TOKENS),
}


def trial_of(request: SignedIn, trial_id: int) -> Trial:
    return get_object_or_404(Trial, owner=request.user, pk=trial_id)


@contextmanager
def editing(request: SignedIn, trial_id: int) -> Iterator[Trial]:
    with transaction.atomic():
        trial = get_object_or_404(Trial.objects.select_for_update(), owner=request.user, pk=trial_id)
        if trial.status != Stage.DRAFT:
            raise InputError(
                _("This trial has started, so it can no longer change. Reload, and edit a copy.")
            )
        trial.setup_json = records.dump(trial.setup)
        count = len(trial.cases)
        yield trial
        if len(trial.cases) > count:
            check_storage(request.user)
        if len(trial.cases) > MOST_CASES:
            raise InputError(_("A trial can have at most %(limit)s cases.", limit=f"{MOST_CASES:,}"))
        if len(trial.variants) >= MOST_VARIANTS:
            raise InputError(_("A trial can have at most %(limit)s variants.", limit=MOST_VARIANTS))
        with suppress(InputError):
            trial.cases = with_variables(trial.cases, trial.setup, trial.variants)
        trial.cases_json = records.dump(trial.cases, CASES)
        trial.variants_json = records.dump(trial.variants, VARIANTS)
        trial.save()


def fill_settings(trial: Trial, post: QueryDict) -> None:
    trial.title = " ".join(typed(post, "title").split())[:200] or trial.title
    trial.calls_only = trial.calls_only or bool(post.get("calls_only"))
    for name, (label, kind, least, most) in _NUMBERS.items():
        if name in post:
            # An empty limit is no limit; the others need a number.
            text = typed(post, name).strip().removeprefix("$") or ("" if name.startswith("most") else "?")
            try:
                setattr(trial, name, number_from(text, kind, least, most))
            except InputError as error:
                raise InputError(_("%(name)s: %(cause)s", name=label, cause=error.message)) from None


def draft_context(request: SignedIn, trial: Trial, page: Any = None) -> dict[str, Any]:
    providers = choices_for(request.user)
    return {
        "trial": trial,
        "cases": Paginator(list(enumerate(trial.cases)), CASES_PER_PAGE).get_page(page),
        "outlook": outlook_for(trial),
        "providers": {choice.key: choice.name for choice in providers},
        "tool_names": _tool_names(trial),
        "drawn_pasted": fingerprint("pasted", {}),
        **_case_form(Case(())),
        "variants": _listed_variants(trial, providers),
        **_variant_form(VariantForm(trial.setup, Variant(), providers)),
    }


def _tool_names(trial: Trial) -> list[str]:
    return [tool.full_name for tool in trial.setup.callable_tools]


def _case_form(case: Case) -> dict[str, Any]:
    return {"typed": case.fields, "drawn_case": fingerprint("case", case.fields)}


def _variant_form(form: VariantForm) -> dict[str, Any]:
    return {"form": form, "drawn_variant": fingerprint("variant", form.posted)}


def _listed_variants(
    trial: Trial, providers: list[ProviderOption]
) -> list[tuple[Variant, list[VariantChange]]]:
    names, now = {choice.key: choice.name for choice in providers}, values_in(trial.setup)
    named = (
        {key: names.get(text, "?") if key == "provider" else text for key, text in variant.changes.items()}
        for variant in trial.variants
    )
    return [
        (variant, changes_in_words(changes, now))
        for variant, changes in zip(trial.variants, named, strict=True)
    ]


def _redraw(request: SignedIn, trial: Trial, *parts: str, page: Any = None, **more: Any) -> HttpResponse:
    """Only these parts, so that what is typed in the others stays."""
    return render(
        request, "trials/redrawn.html", draft_context(request, trial, page) | {"parts": parts} | more
    )


def _position(items: list[T], post: QueryDict) -> int | None:
    """Of the item that a form or a button was drawn from, which may have moved up since.

    None for a new one, and for an edit of one that is gone: what was typed is then added.
    """
    if not (was := post.get("was")):
        return None
    for index in reversed(range(min(whole_number(post.get("index")) + 1, len(items)))):
        if digest(items[index]) == was:
            return index
    if "edit" in post or "remove" in post:
        raise InputError(_("That was changed in another tab. Reload the page."))
    return None


@require_GET
def cases(request: SignedIn, trial_id: int) -> HttpResponse:
    """A page of the list, or else an empty form."""
    page = request.GET.get("page")
    return _redraw(request, trial_of(request, trial_id), "cases" if page else "case_editor", page=page)


@require_POST
def change_cases(request: SignedIn, trial_id: int) -> HttpResponse:
    post = request.POST
    added, parts = [], ["cases"]
    trial = trial_of(request, trial_id)
    instructions = instructions_in(trial.setup, trial.variants)
    if upload := request.FILES.get("file"):
        added = read_cases(jsontext.decode(upload.read()), instructions)
    elif "pasted" in post:
        added = read_cases(typed(post, "pasted"), instructions)
        parts.append("paste")
    with editing(request, trial_id) as trial:
        index = _position(trial.cases, post)
        if added:
            trial.cases.extend(added)
        elif "clear" in post:
            trial.cases.clear()
        elif index is None:
            trial.cases.append(case_from(post.dict()))
            parts.append("case_editor")
        elif "edit" in post:
            refuse_to_lose(post, "case")
            case = trial.cases[index]
            return _redraw(request, trial, "case_editor", edited=(index, case), **_case_form(case))
        elif "remove" in post:
            del trial.cases[index]
        else:
            trial.cases[index] = trial.cases[index].edited(post.dict())
            parts.append("case_editor")
    shown = len(trial.cases) - max(1, len(added)) if index is None else index
    return _redraw(request, trial, *parts, page=shown // CASES_PER_PAGE + 1, added=len(added))


@require_GET
def variants(request: SignedIn, trial_id: int) -> HttpResponse:
    """An empty form."""
    return _redraw(request, trial_of(request, trial_id), "variant_editor")


@require_POST
def change_variants(request: SignedIn, trial_id: int) -> HttpResponse:
    post = request.POST
    with editing(request, trial_id) as trial:
        index = _position(trial.variants, post)
        if "redraw" in post:
            typed_in = read_form(post, trial.setup, choices_for(request.user))
            edited = None if index is None else (index, trial.variants[index])
            # What was typed still counts as not saved.
            drawn = post.get("drawn_variant")
            return _redraw(
                request, trial, "variant_editor", edited=edited, form=typed_in, drawn_variant=drawn
            )
        if index is None:
            trial.variants.append(_posted_variant(request, trial))
        elif "edit" in post:
            refuse_to_lose(post, "variant")
            variant = trial.variants[index]
            form = _variant_form(VariantForm(trial.setup, variant, choices_for(request.user)))
            return _redraw(request, trial, "variant_editor", edited=(index, variant), **form)
        elif "remove" in post:
            del trial.variants[index]
        else:
            trial.variants[index] = _posted_variant(request, trial)
    return _redraw(request, trial, "variants", *([] if "remove" in post else ["variant_editor"]))


def _posted_variant(request: SignedIn, trial: Trial) -> Variant:
    providers = choices_for(request.user)
    typed_in = read_form(request.POST, trial.setup, providers).variant
    variant = variant_from({"name": typed_in.name, **typed_in.changes})
    if "provider" in variant.changes:
        pick(providers, variant.changes["provider"])
    varied(trial.setup, variant)
    return variant


@require_POST
def change_settings(request: SignedIn, trial_id: int) -> HttpResponse:
    try:
        with editing(request, trial_id) as trial:
            fill_settings(trial, request.POST)
    except InputError as error:
        # This is sent while the person types, so a half-written number is no cause for alarm.
        return render(request, "trials/redrawn.html", {"outlook": Outlook(error.message)})
    return _redraw(request, trial)
