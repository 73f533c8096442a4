"""The workbench's columns: edit them, find each its conversation, and go on from one."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.http import QueryDict

from playground.apps.providers.choices import ProviderOption, choices_for, pick
from playground.apps.runs.changes import VariantChange, changes_in_words
from playground.apps.runs.models import Run, Session
from playground.apps.runs.preparation import Preview
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.storage.runs import with_setups
from playground.apps.workbench.bench import Bench
from playground.apps.workbench.variant_form import VariantForm, read_form
from playground.core.loop.columns import (
    add_column,
    column_setups,
    going_on_from,
    in_column,
    on_both_endpoints,
    ran_on_both,
)
from playground.core.loop.setup import Setup, Variant
from playground.core.loop.variants import values_in, varied
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import ENDPOINT_NAMES

_PREFIX = "column."


@dataclass(frozen=True)
class ListedColumn:
    key: str
    number: int
    name: str
    changes: list[VariantChange]
    problem: Phrase | None


class ColumnList:
    """The columns above the message box, and the editor of the one that is open."""

    def __init__(self, session: Session, providers: list[ProviderOption], asked: QueryDict) -> None:
        setup = self._setup = session.setup
        self._providers = [choice for choice in providers if choice.is_simulator or session.kind != "lesson"]
        now = values_in(setup) if setup.columns else {}
        self.columns = [
            self._listed(key, number, variant, now)
            for number, (key, variant) in enumerate(setup.columns.items(), 2)
        ]
        key = asked.get("column")
        if "add_column" in asked and setup.columns:
            key = self.columns[-1].key
        self.open = next(
            (column for column in self.columns if column.key == asked.get("open_column", key)), None
        )
        # Descriptions that were opened stay open for as long as their column does.
        stays = self.open and self.open.key == asked.get("column")
        self.has_just_opened = not stays
        opened = read_form(asked, setup, providers, _PREFIX).opened if stays else ()
        self.form = self.open and VariantForm(
            setup, setup.columns[self.open.key], self._providers, _PREFIX, opened
        )

    def _listed(self, key: str, number: int, variant: Variant, now: Mapping[str, str]) -> ListedColumn:
        """Only what is quick is checked as the person types. Run checks the rest."""
        changes, problem = dict(variant.changes), None
        try:
            if "provider" in changes:
                changes["provider"] = "?"
                changes["provider"] = pick(self._providers, variant.changes["provider"]).name
            varied(self._setup, variant)
        except InputError as error:
            problem = error.message
        return ListedColumn(key, number, variant.name, changes_in_words(changes, now), problem)


def fill_columns(session: Session, post: QueryDict) -> None:
    """After the rest of the setup, which the open column is told apart from."""
    setup, key = session.setup, post.get("column", "")
    if key in setup.columns and any(name.startswith(_PREFIX) for name in post):
        providers = choices_for(session.owner)
        setup.columns[key] = read_form(post, setup, providers, _PREFIX, setup.columns[key]).variant
    if "add_column" in post:
        add_column(setup)
    setup.columns.pop(post.get("remove_column", ""), None)
    setup.side_by_side = setup.side_by_side and bool(setup.columns)


def setups_together(tree: Tree, run_id: int | None) -> dict[int, Setup]:
    """Of the run and those beside it, by their ids. Empty if it ran alone."""
    together = tree.together(run_id)
    if len(together) < 2:
        return {}
    return {
        run.pk: run.setup for run in with_setups(list(Run.objects.filter(pk__in=together).order_by("pk")))
    }


def setup_going_on_from(setup: Setup, tree: Tree, run_id: int) -> Setup:
    """Raises InputError."""
    if not (ran := setups_together(tree, run_id)):
        raise InputError(_("This run has no column beside it."))
    return going_on_from(setup, ran[run_id], list(ran.values()))


def previews_for(
    bench: Bench, both: bool, again: int | None, has_rounds: bool
) -> list[tuple[Preview, list[RunState]]]:
    """What each column would send, and the runs that it goes on from. Raises InputError if one cannot run."""
    setups = _setups_to_run(bench.setup, bench.tree, both, again, has_rounds)
    columns = []
    for number, own in enumerate(
        map(bench.for_column, setups, _own_conversations(setups, bench.tree, bench.last)), 1
    ):
        if own.preview is None:
            problem = own.problems[0]
            tool = own.setup.tool(problem.tool)
            cause = (
                _("%(name)s: %(cause)s", name=tool.full_name, cause=problem.message)
                if tool
                else problem.message
            )
            raise InputError(_refusal(setups, number, cause))
        # Alone, it is refused by the loop, and can then be retried. Beside others, nothing is spent in vain.
        if len(setups) > 1 and (refusal := own.preview.refusal):
            raise InputError(_refusal(setups, number, refusal))
        columns.append((own.preview, own.states))
    return columns


def _refusal(setups: list[Setup], number: int, cause: Phrase) -> Phrase:
    if ran_on_both(setups):
        endpoint = ENDPOINT_NAMES[setups[number - 1].endpoint]
        return _("This setup cannot run on %(endpoint)s. %(cause)s", endpoint=endpoint, cause=cause)
    return _("Nothing was sent. %(cause)s", cause=in_column(number, cause) if len(setups) > 1 else cause)


def errors_in(previews: list[Preview], bench: Bench) -> list[Phrase]:
    """What a provider would refuse, besides what the page already says of the setup itself."""
    said = [finding.message for finding in bench.preview.findings] if bench.preview else []
    on_both = ran_on_both([preview.prepared.setup for preview in previews])
    return [
        _("On the other endpoint: %(cause)s", cause=finding.message)
        if on_both
        else in_column(number, finding.message)
        for number, preview in enumerate(previews, 1)
        for finding in preview.findings
        if finding.severity == "error" and finding.message not in said
    ]


def _setups_to_run(setup: Setup, tree: Tree, both: bool, again: int | None, has_rounds: bool) -> list[Setup]:
    """One for each column. A branch from the middle of a run belongs to that run's column alone."""
    repeated = list(setups_together(tree, again).values())
    if again and has_rounds:
        return [setup_going_on_from(setup, tree, again) if repeated else setup]
    if both or (ran_on_both(repeated) and not setup.side_by_side):
        setup = on_both_endpoints(setup)
    return column_setups(setup)


def _own_conversations(setups: list[Setup], tree: Tree, after: int | None) -> list[int | None]:
    """The run that each goes on from: its own in the turn before, or else the one that is shown."""
    if len(setups) < 2:
        return [after]
    before = {setup.column_key: run_id for run_id, setup in reversed(setups_together(tree, after).items())}
    # Runs from before there were columns have no keys that would tell them apart.
    return [before.get(setup.column_key, after) if len(before) > 1 else after for setup in setups]
