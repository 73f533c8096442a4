"""An examination, laid out for the page."""

import json
from dataclasses import dataclass
from functools import cached_property

from playground.apps.web import browser_offsets
from playground.apps.workbench.diffs import Diff, diff
from playground.apps.workbench.inspector.timeline import timeline
from playground.core import jsontext
from playground.core.doctor.intake import Examination
from playground.core.doctor.places import Place, places_of
from playground.core.doctor.provider_facts import PROVIDERS
from playground.core.doctor.syntax import SYNTAX
from playground.core.doctor.twin import Twin, twin_reply, twin_request
from playground.core.findings import Finding, accepted
from playground.core.jsontext import Json
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import Endpoint, Written, other_endpoint

MOST_LISTED = 100
# Each diff writes the whole document out again.
MOST_DIFFS = 10


_KINDS = {
    "request": _("a request"),
    "curl": _("a curl command"),
    "history": _("a list of messages"),
    "tool": _("a tool"),
    "tools": _("a list of tools"),
    "schema": _("a schema, checked as strict parameters"),
    "stream": _("a captured stream"),
    "reply": _("a reply"),
    "error": _("an API error"),
}


@dataclass(frozen=True)
class Location:
    line: int
    # Pairs of offsets as a browser counts them, in JSON.
    places: str


def location_of(text: str, places: list[Place]) -> Location | None:
    if not places:
        return None
    units = browser_offsets(text)
    in_units = [[units(offset) for offset in place] for place in places]
    return Location(text.count("\n", 0, places[0][0]) + 1, json.dumps(in_units))


@dataclass(frozen=True)
class ListedFinding:
    number: int
    finding: Finding
    mark: Location | None
    diff: Diff | None


class DoctorReport:
    def __init__(self, examination: Examination, text: str) -> None:
        """`text` is what the editor holds."""
        self._text = text
        self.examination = examination
        self.kind = _KINDS[examination.kind]
        self.provider = PROVIDERS.get(examination.provider)
        self.is_request = examination.request is not None
        self.accepted = accepted(examination.findings)
        self.findings = [] if examination.kind == "error" else examination.findings
        self.error_count = sum(finding.severity == "error" for finding in self.findings)

    @cached_property
    def _pretty(self) -> str:
        return jsontext.pretty(self.examination.document)

    @cached_property
    def _syntax_diff(self) -> Diff:
        return diff(self.examination.source.strip(), self._pretty)

    @cached_property
    def _marks(self) -> list[Location | None]:
        """Of the listed findings, and then of the API's error if that has a place."""
        findings, error = self.findings[:MOST_LISTED], self.examination.error
        if error and error.at is not None:
            findings.append(Finding("error", error.at, error.meaning, "api-error"))
        return [
            location_of(self._text, places) for places in places_of(self.examination, self._text, findings)
        ]

    @property
    def error_mark(self) -> Location | None:
        error = self.examination.error
        return self._marks[-1] if error and error.at is not None else None

    @cached_property
    def entries(self) -> list[ListedFinding]:
        entries = []
        for number, finding in enumerate(self.findings[:MOST_LISTED], 1):
            shown = None
            if finding.rule == SYNTAX:
                shown = self._syntax_diff
            elif finding.repair and number <= MOST_DIFFS:
                shown = diff(self._pretty, jsontext.pretty(finding.repair.apply(self.examination.document)))
            entries.append(ListedFinding(number, finding, self._marks[number - 1], shown))
        return entries

    @cached_property
    def repair_diff(self) -> Diff | None:
        rules = {finding.rule for finding in self.findings if finding.repair}
        if rules <= {SYNTAX}:
            return self._syntax_diff if rules else None
        return diff(self._pretty, jsontext.pretty(self.examination.repaired()))

    @cached_property
    def _written(self) -> Written | Phrase:
        try:
            return self.examination.converted(self.other)
        except InputError as error:
            return error.message

    @property
    def conversion(self) -> tuple[str, list[Phrase]] | Phrase:
        """The other format's text and how it differs, or why there is none."""
        written = self._written
        return written if isinstance(written, Phrase) else (jsontext.pretty(written.body), written.remarks)

    @property
    def other(self) -> Endpoint:
        return other_endpoint(self.examination.endpoint or "chat")

    @property
    def twin(self) -> Twin | None:
        found = self.examination
        if found.endpoint and found.reply and found.reply.items:
            return twin_reply(found.reply, found.endpoint)
        if not (found.endpoint and self.is_request):
            return None
        return twin_request(
            found.request, found.endpoint, self._written if isinstance(self._written, Written) else None
        )

    @cached_property
    def timeline(self) -> Json:
        return timeline([(self.examination.text.encode(), None)])
