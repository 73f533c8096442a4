"""Work out what was pasted, and check it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from playground.doctor.api_errors import ExplainedError, explain, explain_error, looks_like_error
from playground.doctor.commands import read_command
from playground.doctor.edits import Path
from playground.doctor.keys import without_keys
from playground.doctor.request import check_request, repair_with
from playground.doctor.rules.schemas import check_schema_at
from playground.doctor.rules.tools import check_tools
from playground.doctor.shapes import KINDS
from playground.doctor.vocabulary import HOSTED_TOOLS
from playground.findings import ApiRefusal, Finding, Repair
from playground.jsontext import Json, JsonError, as_list, as_object, parse, pointer, pretty, well_formed
from playground.phrases import InputError, _
from playground.schemas.importers.loose import parse_loose
from playground.schemas.strict import Profile
from playground.wire.assemble import assemble
from playground.wire.conversation import Endpoint
from playground.wire.reply import Reply
from playground.wire.requests import endpoint_of

__all__ = ["Examination", "examine", "without_keys"]

# Characters. Room for a long conversation with inline images.
MAX_TEXT_LENGTH = 20_000_000

Kind = Literal["request", "curl", "tool", "tools", "schema", "stream", "reply", "error"]
Check = Callable[[Any], list[Finding]]

_EVENT_LINE = re.compile(r"^(?:data: ?[{\[]|event: ?[\w.]+\r?$)", re.MULTILINE)
_FENCE = re.compile(r"```[\w-]*[ \t]*\r?\n(.*)\n[ \t]*```", re.DOTALL)
_REQUEST_KEYS = {"messages", "input", "model", "previous_response_id", "instructions", "tool_choice"}
_SCHEMA_KEYS = {
    "type",
    "properties",
    "$ref",
    "$defs",
    "$schema",
    "anyOf",
    "oneOf",
    "allOf",
    "enum",
    "required",
}


@dataclass(frozen=True)
class Examination:
    kind: Kind
    endpoint: Endpoint | None
    # The JSON that findings point into. None for a stream and for an error.
    document: Any
    # What to show and mark. It holds no key.
    text: str
    findings: list[Finding]
    reply: Reply | None = None
    error: ExplainedError | None = None
    dropped_key: bool = False
    check: Check | None = field(default=None, repr=False, compare=False)

    def repaired(self) -> Any:
        """The document with every repair applied."""
        return repair_with(self.check, self.document) if self.check else self.document


def examine(
    text: str, *, endpoint: Endpoint | None = None, error_text: str = "", profile: Profile = "openai"
) -> Examination:
    """Raises InputError if the text is none of the things that the doctor reads."""
    if len(text) + len(error_text) > MAX_TEXT_LENGTH:
        raise InputError(_("The text is longer than %(limit)s characters.", limit=f"{MAX_TEXT_LENGTH:,}"))
    text, error_text = well_formed(text).removeprefix("\ufeff"), well_formed(error_text)
    if not text.strip():
        text, error_text = "", error_text.strip()
    clean, clean_error = without_keys(text, seen_in=error_text), without_keys(error_text, seen_in=text)
    if not (text or error_text):
        raise InputError(_("There is nothing to examine."))
    examination = _examine(clean, endpoint, profile) if text else _of_error(clean_error)
    if text and error_text.strip():
        body = examination.document if examination.kind in ("request", "curl") else None
        examination = replace(examination, error=explain_error(clean_error, body, examination.endpoint))
    return replace(examination, dropped_key=(clean, clean_error) != (text, error_text))


def _examine(text: str, endpoint: Endpoint | None, profile: Profile) -> Examination:
    try:
        document = parse(text)
    except JsonError:
        return _of_other_text(text, endpoint, profile)
    return _of_document(document, text, endpoint, profile)


def _of_other_text(text: str, endpoint: Endpoint | None, profile: Profile) -> Examination:
    if fenced := _FENCE.fullmatch(text.strip()):
        text = fenced[1]
    is_data = text.lstrip().startswith(("{", "["))
    if not is_data and (command := read_command(text)):
        # Unquoting can bring to light a key that was written in pieces.
        body = parse_loose(without_keys(command.body))
        return _of_request("curl", body, pretty(body), endpoint or command.endpoint, profile)
    if not is_data and (_EVENT_LINE.search(text) or text.startswith("HTTP/")):
        return _of_reply(text, None)
    try:
        document = parse_loose(text)
    except InputError:
        if looks_like_error(text) and not (is_data and "error" not in text[:20]):
            return _of_error(text)
        if is_data or "{" in text:
            raise
        raise _unrecognised() from None
    if not is_data and not isinstance(document, dict | list) and looks_like_error(text):
        return _of_error(text)
    return _of_document(document, pretty(document), endpoint, profile)


def _of_document(document: Any, text: str, endpoint: Endpoint | None, profile: Profile) -> Examination:
    fields = as_object(document)
    if "choices" in fields or fields.get("object") == "response" or isinstance(fields.get("output"), list):
        return _of_reply(text, document)
    if fields.keys() & _REQUEST_KEYS:
        return _of_request("request", document, text, endpoint, profile)
    if fields.get("error") or isinstance(fields.get("message"), str):
        return _of_error(text)
    if isinstance(document, list) and any(map(_is_tool, document)):
        return _of_tools("tools", document, text, endpoint, profile)
    if isinstance(fields.get("schema"), dict) and "parameters" not in fields:
        return _of_schema(document, ("schema",), text, profile)
    if _is_tool(document):
        return _of_tools("tool", document, text, endpoint, profile)
    if fields.keys() & {"tools", "functions"}:
        return _of_tools("tools", document, text, endpoint, profile)
    if fields.keys() & _SCHEMA_KEYS or document == {}:
        return _of_schema(document, (), text, profile)
    if isinstance(document, str) and looks_like_error(document):
        return _of_error(document)
    raise _unrecognised()


def _unrecognised() -> InputError:
    return InputError(_("This is not a request, a curl command, a tool, a schema, a reply or an API error."))


def _is_tool(value: Any) -> bool:
    tool = as_object(value)
    named = "name" in tool and not tool.keys() & {"properties", "role", "call_id"}
    return named or tool.get("type") in (*KINDS, *HOSTED_TOOLS) or "function" in tool


def _checked(kind: Kind, endpoint: Endpoint | None, document: Any, text: str, check: Check) -> Examination:
    return Examination(kind, endpoint, document, text, check(document), check=check)


def _of_request(kind: Kind, body: Any, text: str, endpoint: Endpoint | None, profile: Profile) -> Examination:
    meant = endpoint or endpoint_of(body)
    return _checked(kind, meant, body, text, lambda document: check_request(document, meant, profile=profile))


def _of_schema(document: Json, path: Path, text: str, profile: Profile) -> Examination:
    refusal = ApiRefusal("Invalid schema for function", "tools[0].parameters", "invalid_function_parameters")

    def check(holder: Json) -> list[Finding]:
        return list(check_schema_at(holder["schema"] if path else holder, path, True, profile, refusal))

    return _checked("schema", None, document, text, check)


def _of_tools(
    kind: Kind, document: Any, text: str, endpoint: Endpoint | None, profile: Profile
) -> Examination:
    """Tools are checked in a request made for them, and the findings are brought back out."""
    path: Path = ("tools", 0) if kind == "tool" else ("tools",) if isinstance(document, list) else ()

    def wrapped(value: Any) -> Any:
        return {"tools": [value] if kind == "tool" else value} if path else value

    def unwrapped(repair: Repair) -> Repair:
        def apply(value: Any) -> Any:
            result = repair.apply(wrapped(value))
            for step in path:
                result = result[step]
            return result

        return Repair(repair.label, apply)

    meant = endpoint or _endpoint_of_tools(wrapped(document))

    def check(value: Any) -> list[Finding]:
        # A tool alone says nothing of the other tools or of the parallel switch.
        skipped = {
            "strict-parallel",
            *(("deferred-without-search", "search-without-deferred") if kind == "tool" else ()),
        }
        found = [f for f in check_tools(wrapped(value), meant, profile) if f.rule not in skipped]
        repairs = {id(f.repair): unwrapped(f.repair) for f in found if f.repair}
        moved = [
            replace(f, at=f.at.removeprefix(pointer(*path)), repair=repairs.get(id(f.repair))) for f in found
        ]
        return sorted(moved, key=lambda finding: finding.severity != "error")

    return _checked(kind, meant, document, text, check)


def _endpoint_of_tools(holder: Json) -> Endpoint:
    """In a mixed list, the shape that most tools have."""
    nested = [bool(as_object(tool).keys() & set(KINDS)) for tool in as_list(holder.get("tools"))]
    return "chat" if 2 * sum(nested) >= len(nested) else "responses"


def _of_reply(text: str, document: Any) -> Examination:
    endpoint, reply = assemble(text.encode())
    findings = [Finding("warning", "", quirk, "reply-quirk") for quirk in reply.quirks]
    if reply.cause:
        findings.insert(
            0,
            Finding(
                "warning" if reply.outcome == "refused" else "error",
                "",
                reply.cause,
                f"reply-{reply.outcome}",
            ),
        )
    kind: Kind = "stream" if document is None and _EVENT_LINE.search(text) else "reply"
    return Examination(
        kind, endpoint, document, text, findings, reply, explain(reply.error) if reply.error else None
    )


def _of_error(text: str) -> Examination:
    explained = explain_error(text)
    message = _("%(meaning)s %(advice)s", meaning=explained.meaning, advice=explained.advice)
    return Examination(
        "error", None, None, text, [Finding("error", "", message, "api-error")], error=explained
    )
