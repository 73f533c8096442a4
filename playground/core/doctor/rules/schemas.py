"""The schema rules, applied to a schema that lies inside a request."""

from dataclasses import replace
from functools import cached_property, partial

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
    if not (findings := check_schema(schema, strict=strict, profile=profile)):
        return
    start, making_strict = pointer(*path), _MakingStrict(schema, path, profile)
    for finding in findings:
        at, message, rule = start + finding.at, finding.message, finding.rule
        is_bare = not strict and (finding.at, rule) == ("", "object-without-properties")
        repair = setting((*path, "properties"), {}) if is_bare else None
        if finding.severity == "warning":
            yield Finding("warning", at, message, rule, repair)
            continue
        text = f"{refusal.message}: {finding.refusal.message}" if finding.refusal else refusal.message
        offer = partial(making_strict.repair_of, finding) if strict else repair
        yield Finding("error", at, message, rule, offer, replace(refusal, message=text))


class _MakingStrict:
    """One repair for the whole schema, offered at each place and rule that it cures."""

    def __init__(self, schema: Json, path: Path, profile: Profile) -> None:
        self._schema, self._path, self._profile = schema, path, profile

    def repair_of(self, error: Finding) -> Repair | None:
        repair, uncured = self._outcome
        return None if (error.at, error.rule) in uncured else repair

    @cached_property
    def _outcome(self) -> tuple[Repair, set[tuple[str, str]]]:
        repaired = make_strict(self._schema, self._profile)
        repair = setting(self._path, repaired.schema, _("Make the schema strict"))
        return repair, {(left.at, left.rule) for left in repaired.remaining}
