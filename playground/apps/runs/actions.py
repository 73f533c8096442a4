"""What a person does to runs: start, answer, retry and stop them."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Q, QuerySet

from playground.apps.runs import leases, status
from playground.apps.runs.approvals import check_approvals
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.preparation import Prepared, prepare_to_resume
from playground.apps.runs.state import (
    RunState,
    Tree,
    locked,
    note_activity,
    siblings_among,
    title_from,
    version_of,
)
from playground.apps.runs.storage.limit import check_storage
from playground.apps.runs.storage.new_runs import NewRun, store_runs
from playground.apps.runs.storage.rounds import set_record
from playground.core import limits, records
from playground.core.loop.columns import alone, what_differs
from playground.core.loop.directions import Directions, PlayedReply
from playground.core.loop.execution import Decision, decide
from playground.core.loop.plan import SetupError
from playground.core.loop.run import run_loop
from playground.core.loop.transcript import Turn
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound
from playground.core.simulator.faults import FAULTS
from playground.core.wire.conversation import Item


@dataclass(frozen=True)
class Beginning:
    """What a run begins with. A branch from an edited round also begins with rounds."""

    opening: tuple[Item, ...]
    rounds: tuple[FiledRound, ...] = ()
    branched_from: int | None = None

    @property
    def turn(self) -> Turn:
        return Turn(self.opening, [filed.record for filed in self.rounds])


@dataclass(frozen=True)
class Continuation:
    """A setup, and the conversation that it goes on with."""

    prepared: Prepared
    earlier: list[RunState]

    @property
    def parent_id(self) -> int | None:
        return self.earlier[-1].run.pk if self.earlier else None


def start(
    session: Session,
    columns: list[Continuation],
    beginning: Beginning,
    tab: str = "",
    shown: int | None = None,
) -> list[Run]:
    """One run for each column. Raises InputError, and starts none, unless all can start now.

    `shown` is the last run on the screen. Runs in the session's other conversations are left as they are.
    """
    check_storage(session.owner)
    parent_id = columns[0].parent_id
    with locked(session.pk):
        siblings = session.runs.filter(parent=parent_id)
        # The last of these is a run that this tab has just started, and may not yet have been shown.
        near = (
            _together(shown)
            | _together(parent_id)
            | Q(pk=beginning.branched_from)
            | Q(parent=parent_id, tab=tab)
        )
        if leases.running(session.runs.filter(near)).exists():
            raise InputError(_("A run is still going in this conversation. Wait for it, or stop it."))
        _check_room(len(columns))
        unanswered = status.apply("stop", session.runs.filter(_together(parent_id)), Status.STOPPED)
        new_runs: list[NewRun] = []
        for column in columns:
            new = NewRun(
                session.pk,
                alone(column.prepared.setup),
                beginning.opening,
                Status.RUNNING,
                beginning.rounds,
                column.prepared.provider.name,
                tab=tab,
                parent=column.parent_id,
                beside=new_runs[0] if new_runs else None,
                branched_from=beginning.branched_from,
            )
            new_runs.append(new)
        runs = store_runs(new_runs)
        if not session.title:
            session.title = title_from(runs[0].summary)
            session.save(update_fields=["title"])
        note_activity(session.pk)
        fault = _spend_fault(session, *(column.prepared for column in columns))
        described = siblings_among(siblings)
    if unanswered:
        hub.redraw(session.pk)
    states = [RunState(run, beginning.turn, described) for run in runs]
    if len(states) > 1:
        states[0].companions = states[1:]
        for state, apart in zip(states, what_differs([run.setup for run in runs]), strict=True):
            state.column = apart
    for column, state in zip(columns, states, strict=True):
        _launch(column.prepared, [*column.earlier, state], fault)
    return runs


def retry(run: Run) -> None:
    """Go on from the last finished round, with the setup that the run began with."""
    _resume(run, "retry", None, {})


def answer(run: Run, position: int, decisions: dict[int, Decision]) -> None:
    check_approvals(run, decisions)
    _resume(run, "answer", position, decisions)


def play(run: Run, played: PlayedReply) -> None:
    """Go on with the reply that a person wrote in the model's place."""
    _resume(run, "answer", None, {}, played)


def _resume(
    run: Run,
    change: status.Transition,
    position: int | None,
    decisions: dict[int, Decision],
    played: PlayedReply | None = None,
) -> None:
    try:
        prepared = prepare_to_resume(run.session, run)
    except SetupError as error:
        raise InputError(error.problems[0].message) from None
    with locked(run.session_id):
        tree = Tree(run.session)
        states = tree.load(tree.leading_to(run.pk))
        state = states[-1]
        rounds = state.turn.rounds
        if not status.allows(state.run, change) or position not in (None, len(rounds) - 1):
            raise InputError(_("This run has already moved on, perhaps in another tab."))
        if tree.children[run.pk]:
            raise InputError(_("The conversation has gone on from this run, so it can no longer change."))
        _check_room()
        if position is not None:
            decide(rounds[position], decisions, prepared.plan)
            set_record(run.pk, position, records.dump(rounds[position]))
        if prepared.setup.provider != run.setup.provider:
            _note_stand_in(state.run, prepared)
        state.run.status, state.run.fault = Status.RUNNING, ""
        status.apply(change, Run.objects.filter(pk=run.pk), Status.RUNNING)
        fault = _spend_fault(Session.objects.get(pk=run.session_id), prepared)
    _launch(prepared, states, fault, played)


def _note_stand_in(run: Run, prepared: Prepared) -> None:
    """A run that goes on with another provider says so wherever its provider is named."""
    if run.provider_name.rpartition(" → ")[2] != prepared.provider.name:
        run.provider_name = f"{run.provider_name} → {prepared.provider.name}"[-100:]
    run.model = prepared.setup.model.strip()[:200]
    run.save(update_fields=["provider_name", "model"])


def stop(session: Session, shown: int | None = None, one_column: bool = False) -> None:
    """The run that is shown, with or without those beside it, or else all of the session's."""
    runs = (
        session.runs.filter(Q(pk=shown) if one_column else _together(shown)) if shown else session.runs.all()
    )
    with locked(session.pk):
        was_waiting = status.apply("stop", runs, Status.STOPPED)
    if was_waiting:
        hub.redraw(session.pk)
    _ask_to_stop(runs)


def stop_running(session: Session) -> None:
    _ask_to_stop(session.runs.all())


def _ask_to_stop(runs: QuerySet[Run]) -> None:
    # The flag reaches another process even when Redis does not.
    leases.ask_to_stop(runs)
    hub.stop(list(leases.running(runs).values_list("pk", flat=True)))


def _together(run_id: int | None) -> Q:
    """The run and those beside it."""
    run = Run.objects.filter(pk=run_id).only("beside").first() if run_id else None
    return Q(pk=run.lead_id) | Q(beside=run.lead_id) if run else Q(pk=0)


def _check_room(wanted: int = 1) -> None:
    if (running := leases.running(Run.objects.all()).count()) + wanted > limits.MOST_ACTIVE_RUNS:
        raise InputError(
            _("The server already has %(limit)s runs going. Try again in a moment.", limit=running)
        )


def _spend_fault(session: Session, *columns: Prepared) -> str:
    """The fault chosen for the next round, which is then no longer chosen."""
    fault = session.setup.fault
    if not any(prepared.provider.is_simulator for prepared in columns) or fault not in FAULTS:
        return ""
    session.setup = replace(session.setup, fault="")
    session.setup_json = records.dump(session.setup)
    session.save(update_fields=["setup_json"])
    transaction.on_commit(lambda: hub.notify(session.pk, {"setup": version_of(session.setup)}))
    return fault


def _launch(
    prepared: Prepared, states: list[RunState], fault: str, played: PlayedReply | None = None
) -> None:
    setup, plan = prepared.setup, prepared.plan
    if prepared.provider.is_simulator:
        plan = replace(plan, directions=Directions(setup.pace, fault, setup.play, played))
    turns = [state.turn for state in states]
    hub.launch(states[-1], run_loop(plan, prepared.connection, prepared.origin, turns))
