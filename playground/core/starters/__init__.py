"""Sessions to start from. Each TOML file here holds a message and the fields of a setup."""

import tomllib
from dataclasses import dataclass
from importlib import resources

from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.phrases import Phrase, _


@dataclass(frozen=True)
class Starter:
    title: Phrase
    shows: Phrase


STARTERS = {
    "weather": Starter(_("Weather"), _("Two parallel calls to a mock")),
    "orders": Starter(_("Recent orders"), _("Enums, numbers and nullable fields")),
    "meeting": Starter(_("Schedule a meeting"), _("Several rounds: one result feeds the next call")),
    "tutor": Starter(_("Maths tutor"), _("A Python function as the result source")),
    "records": Starter(_("Extract records"), _("A forced call that turns text into data")),
}

EXAMPLE_OUTPUT_SCHEMA = """{
  "type": "object",
  "properties": {
    "answer": {"type": "string"}
  },
  "required": ["answer"],
  "additionalProperties": false
}"""


def load_starter(name: str, language: str | None = None) -> tuple[Setup, str]:
    """Its setup and its message. Any other name gives a blank session."""
    if name not in STARTERS:
        return Setup(), ""
    fields = tomllib.loads(resources.files(__name__).joinpath(f"{name}.toml").read_text("utf-8"))
    return records.convert(fields["setup"], Setup), fields.get(f"message_{language}", fields["message"])
