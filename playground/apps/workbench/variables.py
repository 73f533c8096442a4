"""The setup pane's editor of variables."""

from dataclasses import dataclass

from django.http import QueryDict

from playground.apps.web import typed
from playground.core.loop.setup import Setup
from playground.core.loop.variables import MOST_VARIABLES, names_in, names_to_fill
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import Item

_PREFIX = "variable-"


@dataclass(frozen=True)
class Variable:
    name: str
    value: str
    is_used: bool

    @property
    def field(self) -> str:
        return _PREFIX + self.name


def variables_of(setup: Setup, message: str, last_opening: tuple[Item, ...]) -> list[Variable]:
    """Those that Run or Run again would fill. One that is no longer used is listed while it has a value."""
    of_columns = (variant.changes.get("instructions", "") for variant in setup.columns.values())
    instructions = () if setup.literal_instructions else (setup.instructions, *of_columns)
    used = [*names_in(*instructions, message), *names_to_fill(last_opening)]
    names = dict.fromkeys([*used[:MOST_VARIABLES], *setup.variables])
    return [Variable(name, setup.variables.get(name, ""), name in used) for name in names]


def fill_variables(setup: Setup, post: QueryDict) -> None:
    """An empty field takes the value away."""
    posted = {name.removeprefix(_PREFIX): typed(post, name) for name in post if name.startswith(_PREFIX)}
    values = {name: value for name, value in (setup.variables | posted).items() if value}
    if len(values) > max(MOST_VARIABLES, len(setup.variables)):
        raise InputError(_("A session can have at most %(limit)s variables.", limit=MOST_VARIABLES))
    setup.variables = values
