"""Check requests, tool lists or schemas."""

from argparse import Namespace

from playground.cli.files import for_each, print_json, say
from playground.core import jsontext
from playground.core.doctor.intake import Examination, examine
from playground.core.findings import Finding, accepted
from playground.core.phrases import InputError, _
from playground.core.schemas.locate import spans


def main(options: Namespace) -> int:
    def handle(name: str, text: str) -> int:
        # The default leaves it to the address of a command.
        examination = examine(text, endpoint=options.endpoint, profile=options.profile)
        mention_dropped_key(name, examination)
        if options.fix:
            return _fix(name, examination, options.json)
        if options.json:
            findings = [
                {
                    "severity": found.severity,
                    "at": found.at,
                    "message": str(found.message),
                    "rule": found.rule,
                }
                for found in examination.findings
            ]
            print_json({"accepted": accepted(examination.findings), "findings": findings})
        else:
            _describe(name, examination, text)
        return 0 if accepted(examination.findings) else 1

    return for_each(options.files, options.json, handle)


def mention_dropped_key(name: str, examination: Examination) -> None:
    if examination.dropped_key:
        say(f"{name}: {_('A key was in the text. It has been dropped, and is not stored.')}", error=True)


def _describe(name: str, examination: Examination, text: str) -> None:
    # A line number would mislead where the text had to be rewritten to be read.
    as_written = examination.check and examination.text == text
    places = spans(text, [finding.at for finding in examination.findings]) if as_written else {}
    for finding in examination.findings:
        say(_line(f"{name}:{places[finding.at].line}" if finding.at in places else name, finding))
        if finding.repair:
            say(f"  --fix: {finding.repair.label}")
    if not examination.findings:
        say(f"{name}: no findings")


def _line(where: str, finding: Finding) -> str:
    return f"{where}: {finding.severity}{f' at {finding.at}' if finding.at else ''}: {finding.message}"


def _fix(name: str, examination: Examination, as_json: bool) -> int:
    if examination.check is None:
        raise InputError(_("There is nothing here to repair."))
    repaired = examination.repaired()
    if as_json:
        print_json(repaired)
    else:
        print(jsontext.pretty(repaired))
    remaining = examination.check(repaired)
    for label in dict.fromkeys(
        str(finding.repair.label) for finding in examination.findings if finding.repair
    ):
        say(f"{name}: repaired: {label}", error=True)
    for finding in remaining:
        say(_line(f"{name}: not repaired", finding), error=True)
    return 0 if accepted(remaining) else 1
