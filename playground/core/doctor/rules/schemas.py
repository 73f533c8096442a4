"""The schema rules, applied to a schema that lies inside a request."""

from dataclasses import replace

from playground.core.doctor.edits import Path, setting
from playground.core.doctor.rules.faults import Findings
from playground.core.findings import ApiRefusal, Finding, Repair
from playground.core.jsontext import Json, pointer
from playground.core.phrases import _
from playground.core.schemas.repair import make_strict
from playground.core.schemas.strict import Profile, check_schema


def check_schema_at(
    schema: Json, path: Path, strict: bool, profile: Profile, refusal: ApiRefusal
) -> Findings:
    """`refusal` holds the opening of the API's message; each finding supplies the rest."""
    findings = check_schema(schema, strict=strict, profile=profile)
    errors = [finding for finding in findings if finding.severity == "error"]
    repairs = _strict_repairs(schema, path, profile, errors) if strict and errors else {}
    if not strict:
        repairs["", "object-without-properties"] = setting((*path, "properties"), {})
    for finding in findings:
        whole = finding.refusal and replace(refusal, message=f"{refusal.message}: {finding.refusal.message}")
        yield replace(
            finding,
            at=pointer(*path) + finding.at,
            repair=repairs.get((finding.at, finding.rule)),
            refusal=(whole or refusal) if finding.severity == "error" else None,
        )


def _strict_repairs(
    schema: Json, path: Path, profile: Profile, errors: list[Finding]
) -> dict[tuple[str, str], Repair]:
    """One repair for the whole schema, offered at each place and rule that it cures."""
    repaired = make_strict(schema, profile)
    cured = {(error.at, error.rule) for error in errors} - {
        (left.at, left.rule) for left in repaired.remaining
    }
    return dict.fromkeys(cured, setting(path, repaired.schema, _("Make the schema strict")))
