"""One lesson: its page, and the checking of its steps."""

from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.lessons import attempts
from playground.apps.lessons.catalogue import Catalogue, ListedLesson, read_catalogue
from playground.apps.lessons.models import Progress
from playground.apps.lessons.progress import LessonProgress
from playground.apps.runs.models import Session
from playground.apps.web import go_to, typed
from playground.apps.workbench.views import page_context
from playground.core.doctor.intake import without_keys
from playground.core.phrases import InputError
from playground.core.wire.conversation import ENDPOINT_NAMES


class _Visit:
    def __init__(self, request: SignedIn, slug: str, catalogue: Catalogue | None = None) -> None:
        catalogue = catalogue or read_catalogue(settings.LESSONS_FOLDER)
        if slug not in catalogue.entries:
            raise Http404
        self.entry: ListedLesson = catalogue.entries[slug]
        self.lesson = self.entry.lesson
        self.progress = Progress.objects.get_or_create(user=request.user, slug=slug)[0]
        self.steps = LessonProgress(self.entry, self.progress)
        self.context: dict[str, object] = {
            "entry": self.entry,
            "lesson": self.lesson,
            "progress": self.steps,
            "following": catalogue.after(self.entry),
        }

    def check_runs(self) -> Session:
        session = attempts.session_for(self.progress, self.entry)
        recent = attempts.recent_attempts(session)
        attempts.credit(self.progress, self.lesson, recent)
        if recent:
            done_before = attempts.steps_shown(self.lesson, recent[:-1])
            self.context["feedback"] = attempts.feedback_on(recent[-1], self.steps, done_before)
        return session

    def keep_draft(self, text: str) -> None:
        self.progress.draft = without_keys(text)
        self.progress.save(update_fields=["draft"])


@require_GET
def page(request: SignedIn, slug: str) -> HttpResponse:
    catalogue = read_catalogue(settings.LESSONS_FOLDER)
    broken = [file for file in catalogue.broken if file.slug == slug]
    if broken and slug not in catalogue.entries:
        return render(request, "lessons/unavailable.html", {"broken": broken}, status=404)
    visit = _Visit(request, slug, catalogue)
    if visit.lesson.beside == "doctor":
        text = visit.progress.draft or visit.lesson.request
        return render(request, "lessons/doctor.html", visit.context | {"text": text})
    session = visit.check_runs()
    return render(request, "lessons/workbench.html", page_context(request, session) | visit.context)


@require_POST
def check(request: SignedIn, slug: str) -> HttpResponse:
    visit = _Visit(request, slug)
    if visit.lesson.beside == "doctor":
        _send_text(request, visit)
    else:
        visit.check_runs()
        visit.context["asked"] = bool(request.POST.get("asked"))
    return render(request, "lessons/checked.html", visit.context)


def _send_text(request: SignedIn, visit: _Visit) -> None:
    text, done_before = typed(request.POST, "text"), set(visit.progress.steps)
    visit.keep_draft(text)
    endpoint = next((name for name in ENDPOINT_NAMES if name == request.POST.get("endpoint")), None)
    try:
        exchange = attempts.send(request.user, text, endpoint)
    except InputError as error:
        visit.context["failure"] = error.message
    else:
        attempt = attempts.Attempt([[exchange.evidence]])
        attempts.credit(visit.progress, visit.lesson, [attempt])
        visit.context["exchange"] = exchange
        visit.context["feedback"] = attempts.feedback_on(attempt, visit.steps, done_before)


@require_POST
def draft(request: SignedIn, slug: str) -> HttpResponse:
    _Visit(request, slug).keep_draft(typed(request.POST, "text"))
    return HttpResponse(status=204)


@require_GET
def task(request: SignedIn, slug: str) -> HttpResponse:
    """For the tool editor, which is a page of its own."""
    return render(request, "lessons/task.html", _Visit(request, slug).context)


@require_POST
def start_over(request: SignedIn, slug: str) -> HttpResponse:
    attempts.start_over(_Visit(request, slug).progress)
    return go_to(reverse("lesson", args=[slug]))
