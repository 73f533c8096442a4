"""An examination, laid out for the page."""

from dataclasses import dataclass
from functools import cached_property

from playground.apps.workbench.diffs import Diff, diff
from playground.apps.workbench.inspector.timeline import timeline
from playground.core import jsontext
from playground.core.doctor.intake import Examination
from playground.core.doctor.provider_facts import PROVIDERS
from playground.core.doctor.syntax import SYNTAX
from playground.core.doctor.twin import Twin, twin_reply, twin_request
from playground.core.findings import Finding, accepted
from playground.core.jsontext import Json
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.locate import spans
from playground.core.wire.conversation import Endpoint, Written, other_endpoint

MOST_LISTED = 100
# Each diff writes the whole document out again.
MOST_DIFFS = 10
_CONTEXT_LINES = 3
# A text up to this long is shown whole; a longer one, around its marks.
_SHORT_TEXT_LINES = 150
_LONGEST_LINE = 2000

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
class Entry:
    number: int
    finding: Finding
    line: int | None
    diff: Diff | None


@dataclass(frozen=True)
class Line:
    # None for lines that are skipped.
    number: int | None
    text: str = ""
    severity: str = ""
    marks: tuple[str, ...] = ()


class Report:
    def __init__(self, examination: Examination) -> None:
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
    def _text(self) -> str:
        """Marks go by line, so JSON that was pasted on one line is indented."""
        text = self.examination.text.replace("\r\n", "\n")
        return self._pretty if "\n" not in text.strip() else text

    @cached_property
    def _syntax_diff(self) -> Diff:
        return diff(self.examination.source.strip(), self._pretty)

    @cached_property
    def _lines(self) -> dict[str, int]:
        if not self.examination.check:
            return {}
        error = self.examination.error
        pointers = [finding.at for finding in self.findings[:MOST_LISTED]]
        pointers += [error.at] if error and error.at is not None else []
        return {at: span.line for at, span in spans(self._text, pointers).items()}

    @property
    def error_line(self) -> int | None:
        error = self.examination.error
        return self._lines.get(error.at) if error and error.at is not None else None

    @cached_property
    def entries(self) -> list[Entry]:
        entries = []
        for number, finding in enumerate(self.findings[:MOST_LISTED], 1):
            shown = None
            if finding.rule == SYNTAX:
                shown = self._syntax_diff
            elif finding.repair and number <= MOST_DIFFS:
                shown = diff(self._pretty, jsontext.pretty(finding.repair.apply(self.examination.document)))
            entries.append(Entry(number, finding, self._lines.get(finding.at), shown))
        return entries

    @cached_property
    def marked(self) -> list[Line]:
        marks: dict[int, list[tuple[str, str]]] = {}
        for entry in self.entries:
            if entry.line:
                marks.setdefault(entry.line, []).append((entry.finding.severity, str(entry.number)))
        if self.error_line:
            marks.setdefault(self.error_line, []).append(("error", "API"))
        lines = self._text.split("\n") if marks else []
        near = {line + step for line in marks for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
        shown: list[Line] = []
        for number, text in enumerate(lines, 1):
            if number in near or len(lines) <= _SHORT_TEXT_LINES:
                here = marks.get(number, [])
                severity = min((severity for severity, _label in here), default="")
                shown.append(
                    Line(number, text[:_LONGEST_LINE], severity, tuple(label for _severity, label in here))
                )
            elif not shown or shown[-1].number:
                shown.append(Line(None))
        return shown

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
