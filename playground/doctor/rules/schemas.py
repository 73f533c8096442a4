"""The schema rules, applied to a schema that lies inside a request."""

from dataclasses import replace
from typing import Any

from playground.doctor.edits import Path, changing
from playground.doctor.rules.faults import Findings
from playground.findings import ApiRefusal
from playground.jsontext import pointer
from playground.phrases import _
from playground.schemas.strict import Profile, check_schema


def check_schema_at(schema: Any, path: Path, strict: bool, profile: Profile, refusal: ApiRefusal) -> Findings:
    """`refusal` holds the opening of the API's message; each finding supplies the rest."""
    repair = changing(path, lambda old: _made_strict(old, profile), _("Make the schema strict"))
    for finding in check_schema(schema, strict=strict, profile=profile):
        tail = finding.refusal and replace(refusal, message=f"{refusal.message}: {finding.refusal.message}")
        is_error = finding.severity == "error"
        yield replace(
            finding,
            at=pointer(*path) + finding.at,
            repair=repair if strict and is_error else None,
            refusal=(tail or refusal) if is_error else None,
        )


def _made_strict(schema: Any, profile: Profile) -> Any:
    from playground.schemas.repair import make_strict

    return make_strict(schema, profile).schema
