"""A learner's attempts: runs in the lesson's session, or the doctor's text sent to the Simulator."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from asgiref.sync import async_to_sync
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from playground.apps.accounts.models import User
from playground.apps.doctor.opening import open_request
from playground.apps.lessons.catalogue import ListedLesson
from playground.apps.lessons.evidence import Evidence, evidence_of
from playground.apps.lessons.lesson import Lesson, Step
from playground.apps.lessons.models import Progress
from playground.apps.lessons.progress import LessonProgress
from playground.apps.lessons.wording import in_language
from playground.apps.providers.simulator import simulator_for
from playground.apps.runs import actions
from playground.apps.runs.models import Session, Status, StoredRound
from playground.apps.runs.storage.erasing import erase
from playground.apps.runs.storage.rounds import filed_in
from playground.core import jsontext, records
from playground.core.doctor.intake import examine
from playground.core.jsontext import as_object
from playground.core.loop.setup import SIMULATOR
from playground.core.loop.transcript import Round
from playground.core.phrases import InputError, _
from playground.core.wire.assemble import assemble
from playground.core.wire.conversation import ENDPOINT_PATHS, Endpoint, Origin
from playground.core.wire.requests import endpoint_of

# Every run is checked as it ends, and a step stays done, so older ones have had their turn.
CHECKED_RUNS = 10
# The parts of a reply that a learner needs in order to go on from it.
_SHOWN_KEYS = ("error", "id", "output", "choices")


@dataclass(frozen=True)
class Attempt:
    """What one press of a button sent: the rounds of one run, or of two for "Run on both"."""

    runs: list[list[Evidence]]

    def shows(self, step: Step) -> bool:
        return any(map(step.is_shown_by, self.runs))

    @property
    def has_ended(self) -> bool:
        return all(rounds[-1].run not in (Status.RUNNING, Status.WAITING) for rounds in self.runs)


@dataclass(frozen=True)
class Feedback:
    """What the latest attempt did."""

    just_done: Sequence[Step] = ()
    halfway: bool = False
    missed: bool = False


@dataclass(frozen=True)
class SimulatorExchange:
    evidence: Evidence
    shown: str


def session_for(progress: Progress, entry: ListedLesson) -> Session:
    with transaction.atomic():
        # Two tabs that open a lesson at once get one session.
        current = Progress.objects.select_for_update().get(pk=progress.pk)
        if session := Session.objects.filter(pk=current.session_id or 0).first():
            return session
        progress.session = session = _new_session(progress.user, entry)
        progress.save(update_fields=["session"])
    return session


def _new_session(user: User, entry: ListedLesson) -> Session:
    lesson = entry.lesson
    session = Session(owner=user)
    if lesson.request:
        body = jsontext.parse(lesson.request)
        session = open_request(user, body, endpoint_of(body))
    setup = replace(lesson.opening_setup, provider=SIMULATOR, model=lesson.setup.model or SIMULATOR)
    session.setup_json = records.dump(setup)
    session.kind, session.home = "lesson", reverse("lesson", args=[entry.slug])
    session.title = in_language(lesson.title)[:200]
    session.message = in_language(lesson.message) if lesson.message else session.message
    session.save()
    session.runs.update(setup_json=session.setup_json, setup_key=None, model=setup.model[:200])
    return Session.objects.get(pk=session.pk)


def recent_attempts(session: Session) -> list[Attempt]:
    """Oldest first. What a branch copied was not sent again, and so does not count."""
    runs = {
        run.pk: run for run in session.runs.order_by("-pk").only("session", "status", "beside")[:CHECKED_RUNS]
    }
    by_lead: dict[int, dict[int, list[Evidence]]] = defaultdict(lambda: defaultdict(list))
    for (run_id, _position), filed in filed_in(StoredRound.objects.filter(run__in=runs)).items():
        run, round_ = runs[run_id], filed.record
        if not round_.copied:
            evidence = evidence_of(round_, bytes(filed.request).decode(), run.status)
            by_lead[run.beside_id or run.pk][run.pk].append(evidence)
    return [Attempt(list(together.values())) for together in by_lead.values()]


def send(user: User, text: str, endpoint: Endpoint | None) -> SimulatorExchange:
    """As it is, faults and all. Raises InputError if the text is not a request."""
    examination = examine(text, endpoint=endpoint)
    if examination.kind not in ("request", "curl") or examination.endpoint is None:
        raise InputError(_("Only a whole request can be sent."))
    sent = jsontext.compact(examination.document)
    status, received = async_to_sync(_post)(user, examination.endpoint, sent)
    round_ = Round(1, Origin(examination.endpoint), status=status, reply=assemble(received)[1])
    shown = received.decode()
    if shown.startswith("{"):
        body = as_object(jsontext.parse(shown))
        shown = jsontext.pretty({key: body[key] for key in _SHOWN_KEYS if body.get(key)})
    return SimulatorExchange(evidence_of(round_, sent), shown)


async def _post(user: User, endpoint: Endpoint, body: str) -> tuple[int, bytes]:
    answer = await simulator_for(user).handle("POST", ENDPOINT_PATHS[endpoint], {}, body.encode())
    return answer.status, b"".join([chunk async for chunk in answer.body])


def credit(progress: Progress, lesson: Lesson, attempts: list[Attempt]) -> None:
    """Mark the steps that these attempts show to be done."""
    shown = steps_shown(lesson, attempts)
    checked = progress.session_id
    with transaction.atomic():
        progress.refresh_from_db(from_queryset=Progress.objects.select_for_update())
        # Starting over stops a run, whose check must not bring the cleared steps back.
        if progress.session_id != checked:
            return
        progress.steps = sorted(shown.union(progress.steps))
        if not progress.finished_at and all(step.key in progress.steps for step in lesson.steps):
            progress.finished_at = timezone.now()
        progress.save(update_fields=["steps", "finished_at"])


def feedback_on(attempt: Attempt, progress: LessonProgress, done_before: Collection[str]) -> Feedback:
    """`done_before` has the keys of the steps that earlier attempts had done."""
    steps, current = progress.entry.lesson.steps, progress.current
    just_done = [step for step in steps if step.key not in done_before and attempt.shows(step)]
    if just_done or not attempt.has_ended:
        return Feedback(just_done)
    halfway = current is not None and any(map(current.is_begun_by, attempt.runs))
    return Feedback(halfway=halfway, missed=not halfway)


def steps_shown(lesson: Lesson, attempts: list[Attempt]) -> set[str]:
    return {step.key for step in lesson.steps if any(attempt.shows(step) for attempt in attempts)}


def start_over(progress: Progress) -> None:
    if session := progress.session:
        actions.stop(session)
        # A run that is stopping still writes to its session, so that is only removed the next time.
        erase(Session.everything.filter(owner=progress.user, home=session.home).exclude(deleted_at=None))
        Session.objects.filter(pk=session.pk).update(deleted_at=timezone.now())
    progress.steps, progress.session, progress.draft = [], None, ""
    progress.save(update_fields=["steps", "session", "draft"])
