"""The list of lessons, the admins' table of who has finished what, and the comparison."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.accounts.middleware import admins_only
from playground.accounts.models import SignedIn, User
from playground.lessons.catalogue import Catalogue, read_catalogue
from playground.lessons.comparison import comparison_rows
from playground.lessons.models import Progress
from playground.lessons.standing import Standing


def _standings(catalogue: Catalogue, people: list[User]) -> list[list[Standing]]:
    found = {(row.user_id, row.slug): row for row in Progress.objects.filter(user__in=people).defer("draft")}
    return [
        [Standing(entry, found.get((person.pk, slug))) for slug, entry in catalogue.entries.items()]
        for person in people
    ]


def _finished(standings: list[Standing]) -> int:
    return sum(standing.finished_at is not None for standing in standings)


@require_GET
def index(request: SignedIn) -> HttpResponse:
    catalogue = read_catalogue(settings.LESSONS_FOLDER)
    standings = _standings(catalogue, [request.user])[0]
    context = {
        "standings": standings,
        "finished": _finished(standings),
        "next": next((standing for standing in standings if not standing.finished_at), None),
        "broken": catalogue.broken if request.user.is_admin else [],
    }
    return render(request, "lessons/index.html", context)


@require_GET
@admins_only
def progress(request: SignedIn) -> HttpResponse:
    catalogue = read_catalogue(settings.LESSONS_FOLDER)
    people = list(User.objects.filter(is_active=True).order_by("name_key"))
    standings = _standings(catalogue, people)
    context = {
        "entries": catalogue.entries.values(),
        "rows": [(person, own, _finished(own)) for person, own in zip(people, standings, strict=True)],
        "totals": [_finished(list(column)) for column in zip(*standings, strict=True)],
    }
    return render(request, "lessons/progress.html", context)


@require_GET
def comparison(request: SignedIn) -> HttpResponse:
    return render(request, "lessons/comparison.html", {"rows": comparison_rows()})
