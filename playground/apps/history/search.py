"""The list of sessions, and the search over their runs."""

from dataclasses import dataclass

from django import forms
from django.db.models import Count, Max, Q, QuerySet
from django.http import QueryDict

from playground.apps.accounts.models import User
from playground.apps.runs.models import Run, Session
from playground.apps.runs.search_index import calls, passage, says
from playground.apps.web import cleaned, whole_number
from playground.apps.workbench.forms import Text
from playground.core.text import folded

PAGE_SIZE = 30
_MOST_WORDS = 8
_CONTEXT = 60


@dataclass(frozen=True)
class Hit:
    run: Run
    # Before, the match itself, and after.
    excerpt: tuple[str, str, str] | None


class _SearchForm(forms.Form):
    q = Text()
    tool = Text()
    model = Text()
    endpoint = Text()
    outcome = Text()
    session = Text()

    def clean_q(self) -> list[str]:
        return folded(self.cleaned_data["q"][:500]).split()[:_MOST_WORDS]


FILTERS = tuple(_SearchForm.base_fields)


def sessions_of(user: User, query: QueryDict) -> QuerySet[Session]:
    sessions = Session.everything.filter(owner=user, kind="", deleted_at__isnull="deleted" not in query)
    for word in cleaned(_SearchForm(query))["q"]:
        sessions = sessions.filter(title_key__contains=word)
    return sessions.order_by("-pinned", "-updated_at").defer("setup_json", "message")


def with_last_runs(sessions: list[Session]) -> list[tuple[Session, Run | None, int]]:
    tallies = (
        Run.objects.filter(session__in=sessions)
        .values("session")
        .annotate(count=Count("pk"), last=Max("pk", filter=Q(beside=None)))
    )
    counts = {row["last"]: row["count"] for row in tallies}
    shown = ("session", "status", "provider_name", "model", "endpoint")
    last_runs = {run.session_id: run for run in Run.objects.filter(pk__in=counts).only(*shown)}
    return [(session, run := last_runs.get(session.pk), counts[run.pk] if run else 0) for session in sessions]


def find_runs(user: User, query: QueryDict, start: int) -> list[Hit]:
    """Newest first, and one more than a page if there are more."""
    runs = Run.objects.filter(session__owner=user, session__kind="", session__deleted_at=None)
    asked = cleaned(_SearchForm(query))
    if session_id := whole_number(asked["session"]):
        runs = Run.visible_to(user).filter(session=session_id)
    words = asked["q"]
    for word in words:
        runs = runs.filter(says(word))
    if tool := query.get("tool", "").strip()[:200]:
        runs = runs.filter(calls(folded(tool)))
    lookups = {
        "model": "model__icontains",
        "endpoint": "endpoint",
        "outcome": "status",
    }
    runs = runs.filter(
        **{lookup: folded(value) for name, lookup in lookups.items() if (value := asked[name].strip()[:200])}
    )
    ids = list(runs.order_by("-pk").values_list("pk", flat=True)[start : start + PAGE_SIZE + 1])
    shown = ("summary", "status", "provider_name", "model", "endpoint", "created_at")
    found = Run.objects.filter(pk__in=ids).select_related("session").only(*shown, "session__title")
    return [
        Hit(run, _excerpt(run, words[0]) if words and words[0] not in folded(run.summary) else None)
        for run in found.order_by("-pk")
    ]


def _excerpt(run: Run, word: str) -> tuple[str, str, str]:
    before, match, after = passage(run.pk, word).partition(word)
    return (
        ("…" if len(before) > _CONTEXT else "") + before[-_CONTEXT:],
        match,
        after[:_CONTEXT] + ("…" if len(after) > _CONTEXT else ""),
    )
