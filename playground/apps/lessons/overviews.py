"""The list of lessons, the admins' table of who has finished what, and the comparison."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.apps.accounts.middleware import admins_only
from playground.apps.accounts.models import SignedIn, User
from playground.apps.lessons.catalogue import EXAMPLE_FILE, Catalogue, read_catalogue
from playground.apps.lessons.comparison import comparison_rows
from playground.apps.lessons.models import Progress
from playground.apps.lessons.progress import LessonProgress


def _course_progress(catalogue: Catalogue, people: list[User]) -> list[list[LessonProgress]]:
    found = {(row.user_id, row.slug): row for row in Progress.objects.filter(user__in=people).defer("draft")}
    return [
        [LessonProgress(entry, found.get((person.pk, slug))) for slug, entry in catalogue.entries.items()]
        for person in people
    ]


def _finished(course_progress: list[LessonProgress]) -> int:
    return sum(progress.finished_at is not None for progress in course_progress)


@require_GET
def index(request: SignedIn) -> HttpResponse:
    catalogue = read_catalogue(settings.LESSONS_FOLDER)
    course_progress = _course_progress(catalogue, [request.user])[0]
    context = {
        "course_progress": course_progress,
        "finished": _finished(course_progress),
        "next": next((progress for progress in course_progress if not progress.finished_at), None),
        "broken": catalogue.broken if request.user.is_admin else [],
        "folder": settings.LESSONS_FOLDER,
        "example": EXAMPLE_FILE.read_text("utf-8"),
    }
    return render(request, "lessons/index.html", context)


@require_GET
@admins_only
def progress(request: SignedIn) -> HttpResponse:
    catalogue = read_catalogue(settings.LESSONS_FOLDER)
    people = list(User.objects.filter(is_active=True).order_by("name_key"))
    course_progress = _course_progress(catalogue, people)
    context = {
        "entries": catalogue.entries.values(),
        "rows": [(person, own, _finished(own)) for person, own in zip(people, course_progress, strict=True)],
        "totals": [_finished(list(column)) for column in zip(*course_progress, strict=True)],
    }
    return render(request, "lessons/progress.html", context)


@require_GET
def comparison(request: SignedIn) -> HttpResponse:
    return render(request, "lessons/comparison.html", {"rows": comparison_rows()})
