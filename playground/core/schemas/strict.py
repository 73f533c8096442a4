"""Everything that OpenAI would have against a schema, all at once.

A field left out of "required" is blamed on the field; anything else on the subschema that holds or
lacks the keyword, or on that keyword. Rules on which the sources disagree give warnings.
"""

import marshal
from collections.abc import Iterator
from typing import Any

from playground.core.findings import ApiRefusal, Finding
from playground.core.jsontext import Json, as_list, as_object, as_string, pointer
from playground.core.memory import Memory
from playground.core.phrases import Phrase, _
from playground.core.schemas import keywords
from playground.core.schemas.keywords import Profile as Profile
from playground.core.schemas.limits import limit_findings
from playground.core.schemas.patterns import features_of
from playground.core.schemas.soundness import (
    depth_finding,
    keyword_findings,
    reference_findings,
    refused,
    shown,
)
from playground.core.schemas.tree import (
    DEFINITIONS,
    References,
    children,
    fits,
    is_top_level,
    local_pointer,
    required_of,
    too_deep,
    types_of,
)

# What lies under a refused keyword has to go anyway, so it gets no findings of its own.
_CHECKED_INSIDE = frozenset(
    {"properties", "items", "anyOf", "oneOf", "prefixItems", "patternProperties", *DEFINITIONS}
)
_GIVES_A_TYPE = frozenset({"type", "anyOf", "$ref", "oneOf", "allOf"})
# Each edit checks every tool again, and changes one of them at most.
_remembered = Memory[list[Finding]](4 * 2**20)
_BYTES_OF_OBJECTS = 1000


def check_schema(schema: Any, *, strict: bool, profile: Profile = "openai") -> list[Finding]:
    """Errors come first. Without `strict`, only what is refused in any mode is an error."""
    try:
        # Quicker than JSON, and unlike == it tells 1 from true, and one order of keys from another.
        key = marshal.dumps((schema, strict, profile), 2)
    except ValueError:
        return _findings(schema, strict, profile)
    if (findings := _remembered.get(key)) is None:
        findings = _findings(schema, strict, profile)
        # A finding's texts repeat its place.
        size = len(key) + sum(_BYTES_OF_OBJECTS + 3 * len(finding.at) for finding in findings)
        _remembered.keep(key, findings, size + _BYTES_OF_OBJECTS)
    return list(findings)


def _findings(schema: Any, strict: bool, profile: Profile) -> list[Finding]:
    if too_deep(schema):
        return [depth_finding()]
    if not isinstance(schema, dict):
        return [_root_is_no_object(None)]
    if not schema and not strict:
        return []
    references = References(schema)
    findings = [*keyword_findings(references), *_root(schema)]
    findings += reference_findings(references, "error" if strict else "warning")
    for at, node in _checked(schema, ""):
        if isinstance(node, dict):
            findings += _containers(node, at, strict)
        if strict:
            findings += _strict_node(node, at, references, profile)
    if strict:
        findings += limit_findings(references.nodes, profile)
    return sorted(findings, key=lambda finding: finding.severity != "error")


def _checked(node: Any, at: str) -> list[tuple[str, Any]]:
    found = [(at, node)]
    for keyword, inner_at, inner in children(node, at):
        is_fragment = keyword == "oneOf" and _GIVES_A_TYPE.isdisjoint(as_object(inner))
        ends_tuple = keyword == "items" and inner is False and "prefixItems" in node
        if keyword in _CHECKED_INSIDE and not is_fragment and not ends_tuple:
            found += _checked(inner, inner_at)
    return found


def _root_is_no_object(declared: Any) -> Finding:
    message = _('The root must have "type": "object". Put anything else in a field of an object.')
    api_text = f"schema must be a JSON Schema of 'type: \"object\"', got 'type: \"{declared}\"'."
    return Finding("error", "", message, "root-not-object", refusal=ApiRefusal(api_text))


def _root(schema: Json) -> Iterator[Finding]:
    if schema.get("type") != "object":
        yield _root_is_no_object(schema.get("type"))
    for keyword in keywords.REFUSED_AT_ROOT:
        if keyword in schema:
            message = _('The root cannot have "%(keyword)s". Move it into a field.', keyword=keyword)
            api_text = f"schema must have type 'object' and not have '{keyword}' at the top level."
            yield Finding("error", pointer(keyword), message, "root-keyword", refusal=ApiRefusal(api_text))


def _containers(node: Json, at: str, strict: bool) -> Iterator[Finding]:
    types = types_of(node)
    if isinstance(node.get("items"), list):
        message = _('"items" must be one schema for all items, not a list.')
        yield refused(at, "items-list", message, "array schema items is not an object.", "items")
    elif "array" in types and "items" not in node:
        message = _('An array needs "items", to say what it holds.')
        yield refused(at, "array-without-items", message, "array schema missing items.")
    if "object" not in types or "properties" in node:
        return
    message = _('An object needs "properties", even if it is empty.')
    if strict or not at:
        yield refused(at, "object-without-properties", message, "object schema missing properties.")
    elif "additionalProperties" not in node:
        message = _(
            'This object has no "properties", so the model must guess its fields, and the API may refuse it.'
        )
        yield Finding("warning", at, message, "object-without-properties")


def _strict_node(node: Any, at: str, references: References, profile: Profile) -> Iterator[Finding]:
    if at and isinstance(node, dict | bool) and _GIVES_A_TYPE.isdisjoint(as_object(node)):
        message = _('Strict mode needs a "type" here: it has no way to allow any value.')
        yield refused(at, "type-missing", message, "schema must have a 'type' key.")
    if not isinstance(node, dict):
        return
    types = types_of(node)
    if "object" in types or (not types and "properties" in node):
        yield from _object(node, at)
    for keyword in node:
        if keyword not in ("type", "description") and (finding := _keyword(node, at, keyword, profile)):
            yield finding
    if "$ref" in node:
        yield from _reference(node, at, references)
    if "enum" in node or "const" in node:
        yield from _choices(node, at, types)


def _object(node: Json, at: str) -> Iterator[Finding]:
    if (extra := node.get("additionalProperties")) is not False:
        if isinstance(extra, dict) and extra:
            message = _(
                "Strict mode has no dictionaries with free keys. "
                "Name the fields, or use an array of key and value objects."
            )
        else:
            message = _('Strict mode needs "additionalProperties": false on every object.')
        api_text = "'additionalProperties' is required to be supplied and to be false."
        yield refused(at, "object-open", message, api_text)
    properties, required = as_object(node.get("properties")), dict.fromkeys(required_of(node))
    api_rule = "'required' is required to be supplied and to be an array including every key in properties."
    for name in properties:
        if name not in required:
            message = _(
                'Strict mode needs "%(name)s" in "required". To keep it optional, require it and allow null.',
                name=name,
            )
            refusal = refused(at, "", message, f"{api_rule} Missing '{name}'.").refusal
            yield Finding("error", at + pointer("properties", name), message, "not-required", refusal=refusal)
    for name in required:
        if name not in properties:
            message = _('"required" names "%(name)s", but there is no such field.', name=name)
            yield refused(
                at,
                "required-unknown",
                message,
                f"{api_rule} Extra required key '{name}' supplied.",
                "required",
            )


def _keyword(node: Json, at: str, keyword: str, profile: Profile) -> Finding | None:
    def error(rule: str, message: Phrase, api_text: str = f"'{keyword}' is not permitted.") -> Finding:
        return refused(at, rule, message, api_text, keyword)

    def warning(rule: str, message: Phrase) -> Finding:
        return Finding("warning", at + pointer(keyword), message, rule)

    value = node[keyword]
    if not at and keyword in keywords.REFUSED_AT_ROOT:
        return None
    if keyword == "oneOf":
        return error("keyword-refused", _('Strict mode refuses "oneOf". Use "anyOf".'))
    if keyword in keywords.REFUSED:
        return error("keyword-refused", _('Strict mode refuses "%(keyword)s".', keyword=keyword))
    if profile == "fine_tuned" and keyword in keywords.LOST_BY_FINE_TUNES:
        return error(
            "keyword-fine-tuned", _('Fine-tuned models refuse "%(keyword)s" in strict mode.', keyword=keyword)
        )
    if keyword == "format" and isinstance(value, str) and value not in keywords.FORMATS:
        message = _(
            "Strict mode does not know the format %(format)s. It knows %(known)s.",
            format=shown(value),
            known=", ".join(keywords.FORMATS),
        )
        return error("format-unknown", message, f"'{value}' is not a valid format.")
    if keyword == "pattern":
        features = features_of(as_string(value))
        if "lookaround" in features:
            message = _("Strict mode refuses patterns that look ahead or behind, such as (?=…) and (?!…).")
            return error("pattern-refused", message, "regex lookaround is not supported.")
        if "property" in features:
            message = _("Strict mode refuses \\p{…} in patterns. List the characters instead.")
            return error("pattern-refused", message, f"{value!r} is not a 'regex'.")
        if "backreference" in features:
            return warning("pattern-doubtful", _("Strict mode may refuse a pattern with a backreference."))
    if profile == "azure" and keyword in keywords.DOUBTED_ON_AZURE:
        return warning(
            "keyword-azure", _('Azure\'s guide does not allow "%(keyword)s" in strict mode.', keyword=keyword)
        )
    if keyword == "default":
        return warning(
            "keyword-disputed", _('OpenAI takes "default" but does not fill it in, and Azure refuses it.')
        )
    if keyword in keywords.DISPUTED:
        return warning(
            "keyword-disputed",
            _('Sources disagree on whether strict mode takes "%(keyword)s".', keyword=keyword),
        )
    if keyword == "nullable" and value is True:
        return warning(
            "nullable-keyword", _('"nullable" is not JSON Schema. Add "null" to the type instead.')
        )
    return None


def _reference(node: Json, at: str, references: References) -> Iterator[Finding]:
    if at and (siblings := [keyword for keyword in node if keyword != "$ref"]):
        message = _(
            'In strict mode "$ref" stands alone. Here it has %(keywords)s beside it.',
            keywords=", ".join(siblings),
        )
        api_text = "$ref cannot have keywords {" + ", ".join(map(repr, siblings)) + "}."
        yield refused(at, "ref-siblings", message, api_text)
    target = references.target(reference := as_string(node["$ref"]))
    if target is not None and not (is_top_level(target) and local_pointer(reference) == target):
        message = _(
            'In strict mode a reference leads to "#" or to a definition at the top, as in "#/$defs/Name".'
        )
        api_text = "reference can only point to definitions defined at the top level of the schema."
        yield refused(at, "ref-target", message, api_text, "$ref")


def has_refused_characters(value: Any) -> bool:
    return isinstance(value, str) and ('"' in value or "\n" in value)


def _choices(node: Json, at: str, types: list[str]) -> Iterator[Finding]:
    keyword = "const" if "const" in node else "enum"
    values = [node["const"]] if "const" in node else as_list(node["enum"])
    if misfits := [value for value in values if types and not fits(value, types)]:
        message = _(
            "The value %(value)s does not fit the type %(type)s.",
            value=shown(misfits[0]),
            type=", ".join(types),
        )
        api_text = (
            f"{keyword} value {shown(misfits[0])} does not validate against {{'type': {node['type']!r}}}."
        )
        yield refused(at, "enum-type", message, api_text, keyword)
    if text := next(filter(has_refused_characters, values), None):
        message = _(
            "Strict mode refuses a double quote or a line break in a fixed value: %(value)s.",
            value=shown(text),
        )
        letter = '"' if '"' in text else "\\n"
        api_text = f"{letter} is not allowed in string literals for structured outputs (strict=true)."
        yield refused(at, "enum-characters", message, api_text, keyword)
    if node.get("enum") == []:
        yield Finding("warning", at + "/enum", _("The enum is empty, so no value can fit."), "enum-empty")
    elif keyword == "enum" and "null" in types and None not in values:
        message = _("The type allows null but the enum does not list it, so the model will never choose it.")
        yield Finding("warning", at + "/enum", message, "enum-without-null")
