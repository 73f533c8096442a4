"""Fill a trial's variables: from a case's own columns, or else from the session."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from playground.core import limits
from playground.core.loop.setup import Setup, Variant
from playground.core.loop.variables import (
    check_filled,
    instructions_of,
    names_in,
    names_to_fill,
    refilled,
    unfilled_names,
)
from playground.core.phrases import InputError, Phrase, _
from playground.core.trials.cases import Case
from playground.core.trials.unattended import Target

# Of all the messages of a trial, filled in.
_MOST_CHARACTERS = 4 * limits.UPLOAD_BYTES


def instructions_in(setup: Setup, variants: Sequence[Variant]) -> list[str]:
    """Those whose variables are filled."""
    varied = (variant.changes.get("instructions", "") for variant in variants)
    return [] if setup.literal_instructions else [setup.instructions, *varied]


def with_variables(cases: Sequence[Case], setup: Setup, variants: Sequence[Variant]) -> list[Case]:
    """Each with its message as it will be sent, and the columns that it uses. Raises InputError."""
    instructions = instructions_in(setup, variants)
    everywhere, filled, total = names_in(*instructions), [], 0
    for case in cases:
        in_message = names_to_fill(case.opening)
        own = {name: case.columns[name] for name in (*in_message, *everywhere) if name in case.columns}
        values = setup.variables | own
        for text in instructions if own.keys() & everywhere else ():
            check_filled(text, values)
        if in_message or own or case.variables:
            case = replace(case, opening=refilled(case.opening, values), variables=own)
            total += len(case.message)
        if total > _MOST_CHARACTERS:
            message = _(
                "With their variables filled in, the cases can have at most %(limit)s characters.",
                limit=f"{_MOST_CHARACTERS:,}",
            )
            raise InputError(message)
        filled.append(case)
    return filled


def target_for(target: Target, case: Case) -> Target:
    """With the case's own values in its setup and its instructions."""
    if not case.variables:
        return target
    setup = replace(target.setup, variables=target.setup.variables | case.variables)
    request = replace(target.plan.request, instructions=instructions_of(setup))
    return replace(target, setup=setup, plan=replace(target.plan, request=request))


def unfilled_in(cases: Sequence[Case], targets: Sequence[Target]) -> Iterator[Phrase]:
    """A warning, if any case would send a name in place of its value."""
    everywhere = [name for target in targets for name in target.plan.unfilled]
    missing = [
        [name for name in everywhere if name not in case.variables] + unfilled_names(case.opening)
        for case in cases
    ]
    if count := sum(map(bool, missing)):
        yield _(
            "These variables have no value, and are sent as typed: %(names)s. Cases: %(count)s.",
            names=", ".join(list(dict.fromkeys(name for names in missing for name in names))[:20]),
            count=count,
        )
