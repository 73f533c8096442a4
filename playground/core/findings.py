"""What a check has to say about one place in a JSON document."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from playground.core.phrases import Phrase

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class ApiRefusal:
    """The error that OpenAI's API answers with. Its text is the API's, so it is not translated."""

    message: str
    param: str | None = None
    code: str | None = None
    status: int = 400


@dataclass(frozen=True)
class Repair:
    label: Phrase
    # Takes the whole document that was checked and returns a new one.
    apply: Callable[[Any], Any]


@dataclass(frozen=True)
class Finding:
    severity: Severity
    at: str
    message: Phrase
    # A stable name for the rule, such as "object-open".
    rule: str
    # Its repair. Where it is costly to tell whether there is one, a function that finds out.
    offer: Repair | Callable[[], Repair | None] | None = None
    refusal: ApiRefusal | None = None

    @property
    def repair(self) -> Repair | None:
        return self.offer() if callable(self.offer) else self.offer


def accepted(findings: Iterable[Finding]) -> bool:
    return all(finding.severity != "error" for finding in findings)


def repair_each(findings: Iterable[Finding], document: Any) -> Any:
    """For findings of one rule, whose repairs do not disturb each other when the last place goes first."""
    # Findings that share a repair hold the same object, and it runs once.
    for repair in reversed({id(found.repair): found.repair for found in findings if found.repair}.values()):
        document = repair.apply(document)
    return document
