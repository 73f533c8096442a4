"""Is this a JSON schema at all? Keywords with the wrong kind of value, and references to nowhere."""

from collections.abc import Callable, Iterator
from typing import Any

from playground.core.findings import ApiRefusal, Finding, Severity
from playground.core.jsontext import compact, pointer, steps_of
from playground.core.phrases import Phrase, _
from playground.core.schemas.keywords import ANNOTATIONS
from playground.core.schemas.patterns import syntax_fault
from playground.core.schemas.tree import LISTS, MAPS, MOST_LEVELS, REFERENCES, TYPES, References, fits

COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
RANGES = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")


def refused(at: str, rule: str, message: Phrase, api_text: str, keyword: str = "") -> Finding:
    """An error in the subschema at `at`, marked at one of its keywords if that is given."""
    refusal = ApiRefusal(f"In context={tuple(steps_of(at))!r}, {api_text}")
    return Finding("error", at + pointer(keyword) if keyword else at, message, rule, refusal=refusal)


def shown(value: Any) -> str:
    text = compact(value)
    return text if len(text) <= 60 else text[:59] + "…"


def _are_names(value: Any) -> bool:
    return (
        isinstance(value, list) and all(isinstance(n, str) for n in value) and len(set(value)) == len(value)
    )


def _is_type(value: Any) -> bool:
    return value in TYPES or (_are_names(value) and bool(value) and all(name in TYPES for name in value))


def _of_type(name: str) -> Callable[[Any], bool]:
    return lambda value: fits(value, [name])


_TEXTS = ("title", "description", "format", "pattern", "$id", "$schema", "$comment", *REFERENCES)
_EXPECTED: dict[str, tuple[Callable[[Any], bool], Phrase]] = {
    "type": (_is_type, _("string, number, integer, boolean, object, array or null, or a list of these")),
    "required": (_are_names, _("a list of field names, each named once")),
    "multipleOf": (lambda value: fits(value, ["number"]) and value > 0, _("a number above zero")),
    **dict.fromkeys(_TEXTS, (_of_type("string"), _("a string"))),
    **dict.fromkeys(("enum", "examples"), (_of_type("array"), _("a list"))),
    **dict.fromkeys(RANGES, (_of_type("number"), _("a number"))),
    **dict.fromkeys((*MAPS, "dependentRequired", "dependencies"), (_of_type("object"), _("an object"))),
    **dict.fromkeys(LISTS, (lambda value: isinstance(value, list) and bool(value), _("a list of schemas"))),
    **dict.fromkeys(
        ("uniqueItems", "deprecated", "readOnly", "writeOnly"), (_of_type("boolean"), _("true or false"))
    ),
    **dict.fromkeys(
        (*COUNTS, "minProperties", "maxProperties", "minContains", "maxContains"),
        (lambda value: fits(value, ["integer"]) and value >= 0, _("a whole number, zero or more")),
    ),
}


def depth_finding() -> Finding:
    message = _("The schema is nested more than %(most)s levels deep.", most=MOST_LEVELS)
    return refused("", "too-deep", message, "nesting exceeds limit of 10 levels.")


def keyword_findings(references: References) -> Iterator[Finding]:
    for at, node in references.nodes.items():
        if isinstance(node, dict):
            for keyword, value in node.items():
                if message := keyword_complaint(keyword, value):
                    api_text = f"{shown(value)} is not a valid '{keyword}'."
                    yield refused(at, "invalid-schema", message, api_text, keyword)
        elif not isinstance(node, bool):
            message = _('A schema such as {"type": "string"} belongs here, not %(value)s.', value=shown(node))
            yield refused(at, "invalid-schema", message, f"{shown(node)} is not of type 'object', 'boolean'.")


def is_unsound(node: Any) -> bool:
    """Whether a malformed keyword leaves this subschema's meaning in doubt. Its children are not read."""
    if not isinstance(node, dict):
        return not isinstance(node, bool)
    return any(keyword_complaint(key, value) for key, value in node.items() if key not in ANNOTATIONS)


def keyword_complaint(keyword: str, value: Any) -> Phrase | None:
    if keyword not in _EXPECTED:
        return None
    test, expected = _EXPECTED[keyword]
    if not test(value):
        return _(
            '"%(key)s" must be %(expected)s. It is %(value)s.',
            key=keyword,
            expected=expected,
            value=shown(value),
        )
    if keyword == "pattern" and (cause := syntax_fault(value)):
        return _("The pattern is not a regular expression: %(cause)s.", cause=cause)
    return None


def reference_findings(references: References, severity: Severity) -> Iterator[Finding]:
    def finding(at: str, rule: str, message: Phrase, api_text: str) -> Finding:
        if severity == "warning":
            return Finding(severity, at + "/$ref", message, rule)
        return refused(at, rule, message, api_text, "$ref")

    for at, reference in references.used.items():
        if references.target(reference) is not None:
            continue
        api_text = f"reference to component '{reference}' which was not found in the schema."
        if reference.startswith("#"):
            message = _("The reference %(ref)s leads to nothing in this schema.", ref=shown(reference))
            yield finding(at, "ref-missing", message, api_text)
        else:
            message = _(
                'The reference %(ref)s leads outside this schema and is never fetched. Copy it into "$defs".',
                ref=shown(reference),
            )
            yield finding(at, "ref-remote", message, api_text)
    if (start := references.endless()) is not None:
        message = _("This reference leads back to itself without passing through a field or an array item.")
        yield finding(start, "ref-cycle", message, "$ref refers only to itself.")
