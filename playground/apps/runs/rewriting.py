"""Change a stored conversation. What was run or imported stays as it is, and the change goes into a branch.

A branch that has not been run is a *draft*: runs with that status, which hold copies of the rounds from the
change on. A further change replaces them, so any number of changes make one branch. Once a run goes on from
a draft or branches from it, it stays as it is too.
"""

from functools import cached_property

from playground.apps.runs import search_index, status
from playground.apps.runs.actions import Beginning
from playground.apps.runs.models import Run, Session, Status, StoredRound
from playground.apps.runs.state import RunState, Tree, note_activity, title_from
from playground.apps.runs.storage.new_runs import NewRun, store_runs
from playground.apps.runs.storage.rounds import exchanges_in
from playground.apps.runs.storage.runs import with_setups
from playground.core.loop.blocks import Block, Place, conversation_of
from playground.core.loop.editing import Blocks, Copy, branch_of
from playground.core.loop.transcript import Turn
from playground.core.loop.wording import wording_of
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound

MOVED_ON = _("This conversation has changed, perhaps in another tab. Try again.")


class Conversation:
    """The runs that lead to `last`, as blocks."""

    def __init__(self, session: Session, tree: Tree, last: int | None) -> None:
        self.session, self.tree = session, tree
        self.states: list[RunState] = tree.load(tree.leading_to(last), alone=True)
        self.blocks = conversation_of([state.turn for state in self.states])

    def index_of(self, run_id: int, number: int, is_round: bool) -> int:
        turn = [state.run.pk for state in self.states].index(run_id)
        places = [block.place for block in self.blocks]
        if (place := Place(turn, number, is_round)) not in places:
            raise InputError(_("Only a finished round can be edited.") if is_round else MOVED_ON)
        return places.index(place)

    def run_of(self, block: Block) -> Run:
        return self.states[block.place.turn].run

    @cached_property
    def draft_start(self) -> int:
        """The turns from here on are a draft that may be replaced."""
        start = len(self.states)
        following: list[int] = []
        origins = set(self.session.runs.exclude(branched_from=None).values_list("branched_from", flat=True))
        for run in (state.run for state in reversed(self.states)):
            if run.status != Status.DRAFT or self.tree.children[run.pk] != following or run.pk in origins:
                break
            start, following = start - 1, [run.pk]
        return start

    def is_end_of_draft(self, index: int) -> bool:
        return index == len(self.blocks) - 1 and self.blocks[index].place.turn >= self.draft_start

    def only_in_draft(self) -> list[int]:
        """The indices of the blocks that no other branch has a copy of."""
        drafted = [index for index, block in enumerate(self.blocks) if block.place.turn >= self.draft_start]
        origin = self.states[self.draft_start].run.branched_from_id if drafted else None
        original = self.tree.load(self.tree.through(origin), alone=True) if origin else []
        kept = set(map(_words, conversation_of([state.turn for state in original])))
        return [index for index in drafted if _words(self.blocks[index]) not in kept]

    def beginning_at(self, index: int, changed: Blocks) -> Beginning:
        """For a run that goes on from a block, in place of the run that has it."""
        turn = self.blocks[index].place.turn
        _kept, (copy, *more) = branch_of(self.blocks, changed[: index + 1], turn)
        if more:
            raise InputError(_("Only a finished round can be edited."))
        [rounds] = self._rounds_of([copy])
        return Beginning(copy.turn.opening, tuple(rounds), self.states[turn].run.pk)

    def save(self, changed: Blocks, tab: str) -> list[RunState]:
        """Stores the blocks as a draft, and returns the runs that now hold them. Call it while `locked`."""
        if any(state.run.status == Status.RUNNING for state in self.states):
            raise InputError(_("A run is still going in this conversation. Wait for it, or stop it."))
        last = len(self.states) - 1
        # What is added to a written history joins it.
        joins = self.draft_start <= last and not self.states[last].turn.rounds
        kept, copies = branch_of(self.blocks, changed, last if joins else None)
        if not copies and kept <= self.draft_start:
            # Something must tell this branch from the one that goes on.
            copies = [Copy(Turn(()), 0, [])]
        replaced = [state.run.pk for state in self.states[max(kept, self.draft_start) :]]
        if kept:
            status.apply(
                "stop",
                Run.objects.filter(pk__in=self.tree.together(self.states[kept - 1].run.pk)),
                Status.STOPPED,
            )
        runs = store_runs(self._new_runs(kept, copies, tab))
        search_index.forget(self.session.pk, replaced)
        Run.objects.filter(pk__in=replaced).only("pk").delete()
        if not self.session.title and runs and runs[0].summary:
            self.session.title = title_from(runs[0].summary)
            self.session.save(update_fields=["title"])
        note_activity(self.session.pk)
        return [
            *self.states[:kept],
            *(RunState(run, copy.turn, {}) for run, copy in zip(runs, copies, strict=True)),
        ]

    def _new_runs(self, kept: int, copies: list[Copy], tab: str) -> list[NewRun]:
        parent: int | NewRun | None = self.states[kept - 1].run.pk if kept else None
        origin = None
        if kept < len(self.states):
            run = self.states[kept].run
            origin = run.pk if kept < self.draft_start else run.branched_from_id
        with_setups([self.states[copy.source].run for copy in copies if copy.positions])
        new_runs = []
        for copy, rounds in zip(copies, self._rounds_of(copies), strict=True):
            # Rounds stay with the setup that they were sent with.
            source = self.states[copy.source].run if rounds else None
            parent = NewRun(
                self.session.pk,
                source.setup if source else self.session.setup,
                copy.turn.opening,
                Status.DRAFT,
                rounds,
                source.provider_name if source else "",
                tab=tab,
                parent=parent,
                branched_from=origin,
            )
            new_runs.append(parent)
            origin = None
        return new_runs

    def _rounds_of(self, copies: list[Copy]) -> list[list[FiledRound]]:
        """Each with the very request and reply of its original, which are not stored again."""
        sources = [self.states[copy.source].run.pk if copy.positions else 0 for copy in copies]
        exchanges = exchanges_in(StoredRound.objects.filter(run__in=sources))
        return [
            [
                FiledRound(record, *exchanges[source, position])
                for position, record in zip(copy.positions, copy.turn.rounds, strict=True)
            ]
            for source, copy in zip(sources, copies, strict=True)
        ]


def _words(block: Block) -> object:
    wording = wording_of(block)
    calls = ((each.call and (each.call.name, each.call.arguments), each.result) for each in wording.calls)
    return wording.role, wording.texts, tuple(calls)
