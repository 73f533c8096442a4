"""Check a value (a call's arguments, a JSON answer) against a schema, offline and in linear time."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import jsonschema_rs

from playground.jsontext import Json, pointer
from playground.phrases import InputError, _

MOST_FAULTS = 10


@dataclass(frozen=True)
class Fault:
    at: str
    # English: the model reads it too.
    message: str

    def __str__(self) -> str:
        return f"{self.at}: {self.message}" if self.at else self.message


class Validator:
    """Raises InputError if `schema` is not a usable JSON schema."""

    def __init__(self, schema: Json) -> None:
        # Patterns that the linear-time engine cannot run (lookaround), and that are therefore skipped.
        self.unchecked_patterns: list[str] = []
        try:
            self._validator = jsonschema_rs.validator_for(
                schema, validate_formats=True, offline=True, pattern_options=jsonschema_rs.RegexOptions()
            )
        except ValueError as error:
            raise InputError(
                _("Not a valid JSON schema: %(cause)s", cause=str(error).splitlines()[0])
            ) from None

    def faults(self, value: Any) -> list[Fault]:
        errors = islice(self._validator.iter_errors(value), MOST_FAULTS)
        return [Fault(pointer(*error.instance_path), error.message[:300]) for error in errors]
