"""Columns: a setup and up to three variants of it, which get the same message.

The setup is always column 1. Each column has a key, which its runs keep in their frozen setups. That is how a
column finds its own conversation again after others were added, removed or put first.
"""

from collections.abc import Sequence
from dataclasses import replace

from playground.core.loop.setup import FIRST_COLUMN, SIMULATOR, Setup, Variant, new_key
from playground.core.loop.variants import changes_between, is_text, values_in, varied
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import other_endpoint

MOST_COLUMNS = 4


def in_column(number: int, cause: Phrase) -> Phrase:
    return _("Column %(number)s: %(cause)s", number=number, cause=cause)


def add_column(setup: Setup) -> str:
    """Returns its key."""
    if 1 + len(setup.columns) >= MOST_COLUMNS:
        raise InputError(_("There can be at most %(limit)s columns.", limit=MOST_COLUMNS))
    setup.columns[key := new_key()] = Variant()
    setup.side_by_side = True
    return key


def alone(setup: Setup) -> Setup:
    """As a run freezes it."""
    return replace(setup, columns={}, side_by_side=False)


def with_columns_of(frozen: Setup, setup: Setup) -> Setup:
    """Undoes `alone`, for a run's setup that takes the place of the session's."""
    return replace(
        frozen,
        columns=setup.columns,
        side_by_side=setup.side_by_side,
        column_key=setup.column_key,
        column_name=setup.column_name,
    )


def column_setup(setup: Setup, key: str) -> Setup:
    """The setup itself, if it has no such column. Raises InputError."""
    if (variant := setup.columns.get(key)) is None:
        return setup
    try:
        return replace(varied(setup, variant), column_key=key, column_name=variant.name)
    except InputError as error:
        raise InputError(in_column(list(setup.columns).index(key) + 2, error.message)) from None


def column_setups(setup: Setup) -> list[Setup]:
    """What Run sends to. Raises InputError."""
    return [setup, *(column_setup(setup, key) for key in setup.columns if setup.side_by_side)]


def on_both_endpoints(setup: Setup) -> Setup:
    """With the two columns of "Run on both" in place of its own."""
    other = other_endpoint(setup.endpoint)
    columns = {str(other): Variant(changes={"endpoint": other})}
    return replace(setup, columns=columns, side_by_side=True, column_key=setup.endpoint, column_name="")


def ran_on_both(together: Sequence[Setup]) -> bool:
    """Two runs from before there were columns both have the usual key."""
    return len(together) == 2 and all(
        setup.column_key in (FIRST_COLUMN, setup.endpoint) for setup in together
    )


def with_columns(together: Sequence[Setup]) -> Setup:
    """The first of the setups that ran side by side, with the others as its columns."""
    first, *others = together[:1] if ran_on_both(together) else together
    columns = {
        other.column_key: Variant(other.column_name, changes_between(first, other)) for other in others
    }
    return replace(first, columns=columns, side_by_side=bool(columns))


def what_differs(together: Sequence[Setup]) -> list[Variant]:
    """For each column, what it changes of the first. For the first, its own values of all those things."""
    first, *others = together
    changed = [Variant(other.column_name, changes_between(first, other)) for other in others]
    own = {key: value for other in others for key, value in changes_between(other, first).items()}
    return [Variant(first.column_name, own), *changed]


def going_on_from(setup: Setup, ran: Setup, together: Sequence[Setup]) -> Setup:
    """Makes the column that `ran` the setup. The setup takes its place among the columns, so none is lost.

    What set the column apart is taken as it ran. All else is as it is now, and so is text edited since.
    """
    chosen = column_setup(setup, ran.column_key)
    now, then = values_in(chosen), [values_in(other) for other in together]
    apart = {key for other in together for key in changes_between(other, ran)}
    taken = {
        key: value
        for key, value in values_in(ran).items()
        if key in apart and (key in now or "." not in key)
        if not is_text(key) or any(values.get(key) == now[key] for values in then)
    }
    # The provider stayed behind with an import, and its new owner has chosen one.
    if not ran.provider and chosen.provider != SIMULATOR:
        taken.pop("provider", None)
    chosen = varied(chosen, Variant(changes=taken))
    if ran.column_key not in setup.columns:
        return replace(chosen, side_by_side=False)
    others = (setup if key == ran.column_key else column_setup(setup, key) for key in setup.columns)
    columns = {
        other.column_key: Variant(other.column_name, changes_between(chosen, other)) for other in others
    }
    return replace(chosen, columns=columns, side_by_side=False)
