"""What a person does to runs: start, answer, retry and stop them."""

from dataclasses import dataclass, replace

from django.db import transaction

from playground.apps.runs import leases, status
from playground.apps.runs.approvals import check_approvals
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.preparation import Prepared, prepare_to_resume
from playground.apps.runs.state import (
    RunState,
    Tree,
    beginnings_of,
    locked,
    note_activity,
    title_from,
    version_of,
)
from playground.apps.runs.storage.rounds import set_record
from playground.apps.runs.storing import NewRun, store_runs
from playground.core import limits, records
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


def start(
    session: Session,
    setups: list[Prepared],
    earlier: list[RunState],
    beginning: Beginning,
    tab: str = "",
) -> list[Run]:
    """One run for each setup; a second is shown beside the first. Raises InputError if none can start now."""
    parent_id = earlier[-1].run.pk if earlier else None
    with locked(session.pk):
        siblings = session.runs.filter(parent=parent_id)
        _check_room(session)
        unanswered = status.apply("stop", session.runs.all(), Status.STOPPED)
        new_runs: list[NewRun] = []
        for prepared in setups:
            new = NewRun(
                session.pk,
                prepared.setup,
                beginning.opening,
                Status.RUNNING,
                beginning.rounds,
                prepared.provider.name,
                tab="" if beginning.branched_from else tab,
                parent=parent_id,
                beside=new_runs[0] if new_runs else None,
                branched_from=beginning.branched_from,
            )
            new_runs.append(new)
        runs = store_runs(new_runs)
        if not session.title:
            session.title = title_from(runs[0].summary)
            session.save(update_fields=["title"])
        note_activity(session.pk)
        fault = _spend_fault(session, setups[0])
        beginnings = beginnings_of(siblings)
    if unanswered:
        hub.redraw(session.pk)
    for prepared, run in zip(setups, runs, strict=True):
        _launch(prepared, [*earlier, RunState(run, beginning.turn, beginnings)], fault)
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
    change: status.Change,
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
        _check_room(run.session, partner=run.beside_id or tree.companions.get(run.pk))
        if position is not None:
            decide(rounds[position], decisions, prepared.plan)
            set_record(run.pk, position, records.dump(rounds[position]))
        state.run.status, state.run.fault = Status.RUNNING, ""
        status.apply(change, Run.objects.filter(pk=run.pk), Status.RUNNING)
        fault = _spend_fault(Session.objects.get(pk=run.session_id), prepared)
    _launch(prepared, states, fault, played)


def stop(session: Session) -> None:
    with locked(session.pk):
        was_waiting = status.apply("stop", session.runs.all(), Status.STOPPED)
    if was_waiting:
        hub.redraw(session.pk)
    stop_running(session)


def stop_running(session: Session) -> None:
    # The flag reaches another process even when Redis does not.
    leases.ask_to_stop(session.runs.all())
    hub.stop(session.pk)


def _check_room(session: Session, partner: int | None = None) -> None:
    running = list(
        Run.objects.filter(status=Status.RUNNING).exclude(pk=partner or 0).values_list("session", flat=True)
    )
    if session.pk in running:
        raise InputError(_("A run is still going in this session. Wait for it, or stop it."))
    if len(running) >= limits.MOST_ACTIVE_RUNS:
        raise InputError(
            _("The server already has %(limit)s runs going. Try again in a moment.", limit=len(running))
        )


def _spend_fault(session: Session, prepared: Prepared) -> str:
    """The fault chosen for the next round, which is then no longer chosen."""
    fault = session.setup.fault
    if not prepared.provider.is_simulator or fault not in FAULTS:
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
