"""Work out what was pasted, and check it."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from playground.core.doctor.api_errors import ExplainedError, explain, explain_error, looks_like_error
from playground.core.doctor.commands import Command, read_command
from playground.core.doctor.convert import change_by, convert
from playground.core.doctor.edits import Path
from playground.core.doctor.keys import without_keys
from playground.core.doctor.parts import Check, check_of_part, endpoint_of_history, endpoint_of_tools, placed
from playground.core.doctor.provider_facts import OPENAI, PROVIDERS, facts_at
from playground.core.doctor.request import check_request, repair_with
from playground.core.doctor.rules.schemas import check_schema_at
from playground.core.doctor.rules.tools import check_tools
from playground.core.doctor.sdk_calls import read_call
from playground.core.doctor.shapes import HISTORY_KEYS, KINDS
from playground.core.doctor.syntax import SYNTAX, check_syntax
from playground.core.doctor.vocabulary import HOSTED_TOOLS, ITEM_KEYS, OTHER_ITEMS
from playground.core.findings import ApiRefusal, Finding, accepted
from playground.core.jsontext import (
    Json,
    JsonError,
    as_list,
    as_object,
    parse_exact,
    pointer,
    pretty,
    well_formed,
    without,
)
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.loose import read_loose
from playground.core.schemas.strict import Profile
from playground.core.wire.assemble import assemble
from playground.core.wire.conversation import Endpoint, Written
from playground.core.wire.reply import Reply
from playground.core.wire.requests import endpoint_of

__all__ = ["Examination", "examine", "without_keys"]

# Characters. Room for a long conversation with inline images.
MAX_TEXT_LENGTH = 20_000_000

Kind = Literal["request", "curl", "history", "tool", "tools", "schema", "stream", "reply", "error"]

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
# A warning, since the fault is not in the body, and some servers do not mind.
_NO_JSON_TYPE = Finding(
    "warning",
    "",
    _(
        "The command does not say that its body is JSON, so OpenAI will refuse it. "
        'Add -H "Content-Type: application/json".'
    ),
    "content-type",
)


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
    profile: Profile = "openai"
    # A name in PROVIDERS, if the text says that it goes to one with keys of its own.
    provider: str = ""
    check: Check | None = field(default=None, repr=False, compare=False)
    # The document as it was written, if that is not strict JSON.
    source: str = ""

    @property
    def request(self) -> Any:
        """The request body, if the text is or makes one."""
        if self.kind == "history":
            return {HISTORY_KEYS[self.endpoint or "chat"]: self.document}
        return self.document if self.kind in ("request", "curl") else None

    def converted(self, to: Endpoint) -> Written:
        sound = (
            self.kind != "history"
            and (self.profile, self.provider) == ("openai", "")
            and accepted(self.findings)
        )
        written = convert(self.request, to, source=self.endpoint, sound=sound)
        slips = (change_by(found) for found in self.findings if found.rule == SYNTAX and found.refusal)
        return replace(written, notes=(*slips, *written.notes))

    def repaired(self) -> Any:
        """The document with every repair applied."""
        return repair_with(self.check, self.document) if self.check else self.document


def examine(
    text: str,
    *,
    endpoint: Endpoint | None = None,
    error_text: str = "",
    profile: Profile | None = None,
    provider: str = "",
) -> Examination:
    """Raises InputError if the text is none of the things that the doctor reads."""
    if len(text) + len(error_text) > MAX_TEXT_LENGTH:
        raise InputError(_("The text is longer than %(limit)s characters.", limit=f"{MAX_TEXT_LENGTH:,}"))
    text, error_text = well_formed(text).removeprefix("\ufeff"), well_formed(error_text)
    if not text.strip():
        text, error_text = "", error_text.strip()
    clean, clean_error = without_keys(text), without_keys(error_text, seen_in=text)
    if not (text or error_text):
        raise InputError(_("There is nothing to examine."))
    examination = _examine(clean, endpoint, profile, provider) if text else _of_error(clean_error)
    if text and error_text.strip():
        explained = explain_error(clean_error, examination.request, examination.endpoint)
        if examination.kind == "history" and explained.at is not None:
            key = pointer(*examination.request)
            explained = replace(
                explained, at=explained.at[len(key) :] if explained.at.startswith(key) else None
            )
        examination = replace(examination, error=explained)
    dropped_key = examination.dropped_key or (clean, clean_error) != (text, error_text)
    return replace(examination, dropped_key=dropped_key)


def _examine(text: str, endpoint: Endpoint | None, profile: Profile | None, provider: str) -> Examination:
    try:
        document = parse_exact(text)
    except JsonError:
        return _of_other_text(text, endpoint, profile, provider)
    return _of_document(document, text, endpoint, profile or "openai", provider)


def unfenced(text: str) -> str:
    return fenced[1] if (fenced := _FENCE.fullmatch(text.strip())) else text


def _of_other_text(
    text: str, endpoint: Endpoint | None, profile: Profile | None, provider: str
) -> Examination:
    text = unfenced(text)
    is_data = text.lstrip().startswith(("{", "["))
    if command := read_command(text):
        return _of_command(command, endpoint, profile)
    if call := read_call(text):
        profile = profile or ("azure" if call.on_azure else "openai")
        return _of_request(
            "request",
            call.body,
            pretty(call.body),
            endpoint or call.endpoint,
            profile,
            _provider_at(call.address),
        )
    if not is_data and (_EVENT_LINE.search(text) or text.startswith("HTTP/")):
        return _of_reply(text, None)
    try:
        document, source = read_loose(text)
    except InputError:
        if looks_like_error(text) and not (is_data and "error" not in text[:20]):
            return _of_error(text)
        if is_data or "{" in text:
            raise
        raise _unrecognised() from None
    if not is_data and not isinstance(document, dict | list) and looks_like_error(text):
        return _of_error(text)
    examination = _of_document(document, pretty(document), endpoint, profile or "openai", provider)
    return _with_syntax(examination, source, is_sent=False)


def _with_syntax(examination: Examination, source: str, is_sent: bool) -> Examination:
    """A reply or an error is not sent anywhere, so how it was printed does not matter."""
    if not examination.check or not (slips := check_syntax(source, is_sent=is_sent)):
        return examination
    findings = sorted([*slips, *examination.findings], key=lambda finding: finding.severity != "error")
    return replace(examination, findings=findings, source=source)


def _of_command(command: Command, endpoint: Endpoint | None, profile: Profile | None) -> Examination:
    # Unquoting can bring to light a key that was written in pieces.
    clean = without_keys(command.body)
    body, _source = read_loose(clean)
    if command.deployment and isinstance(body, dict) and not body.get("model"):
        body = {"model": command.deployment, **without(body, "model")}
    profile = profile or ("azure" if command.on_azure else "openai")
    examination = _of_request(
        "curl", body, pretty(body), endpoint or command.endpoint, profile, _provider_at(command.address)
    )
    if command.lacks_json_type:
        examination = replace(examination, findings=[*examination.findings, _NO_JSON_TYPE])
    return replace(_with_syntax(examination, clean, is_sent=True), dropped_key=clean != command.body)


def _provider_at(address: str) -> str:
    """Azure has a profile, and an address that is not known may be a proxy to OpenAI."""
    facts = facts_at(address)
    return next((name for name, known in PROVIDERS.items() if known is facts and known.own_keys), "")


def _of_document(
    document: Any, text: str, endpoint: Endpoint | None, profile: Profile, provider: str
) -> Examination:
    fields = as_object(document)
    if "choices" in fields or fields.get("object") == "response" or isinstance(fields.get("output"), list):
        return _of_reply(text, document)
    if fields.keys() & _REQUEST_KEYS:
        return _of_request("request", document, text, endpoint, profile, provider)
    if fields.get("error") or isinstance(fields.get("message"), str):
        return _of_error(text)
    if any(map(_is_entry, as_list(document))):
        return _of_history(document, text, endpoint, profile)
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


def _is_entry(value: Any) -> bool:
    entry = as_object(value)
    return "role" in entry or entry.get("type") in (*ITEM_KEYS, *OTHER_ITEMS)


def _checked(
    kind: Kind, endpoint: Endpoint | None, document: Any, text: str, profile: Profile, check: Check
) -> Examination:
    return Examination(kind, endpoint, document, text, check(document), profile=profile, check=check)


def _of_request(
    kind: Kind, body: Any, text: str, endpoint: Endpoint | None, profile: Profile, provider: str
) -> Examination:
    meant, facts = endpoint or endpoint_of(body), PROVIDERS.get(provider, OPENAI)

    def check(document: Any) -> list[Finding]:
        return check_request(document, meant, profile=profile, provider=facts)

    return replace(_checked(kind, meant, body, text, profile, check), provider=provider)


def _of_history(entries: list[Any], text: str, endpoint: Endpoint | None, profile: Profile) -> Examination:
    meant = endpoint or endpoint_of_history(entries)
    key = HISTORY_KEYS[meant]

    def check(body: Any) -> list[Finding]:
        return [f for f in check_request(body, meant, profile=profile) if f.at.startswith(pointer(key))]

    return _checked("history", meant, entries, text, profile, check_of_part(check, (key,)))


def _of_schema(document: Json, path: Path, text: str, profile: Profile) -> Examination:
    refusal = ApiRefusal("Invalid schema for function", "tools[0].parameters", "invalid_function_parameters")

    def check(holder: Json) -> list[Finding]:
        return list(check_schema_at(holder["schema"] if path else holder, path, True, profile, refusal))

    return _checked("schema", None, document, text, profile, check)


def _of_tools(
    kind: Kind, document: Any, text: str, endpoint: Endpoint | None, profile: Profile
) -> Examination:
    path: Path = ("tools", 0) if kind == "tool" else ("tools",) if isinstance(document, list) else ()

    meant = endpoint or endpoint_of_tools(placed(document, path))
    # A tool alone says nothing of the other tools or of the parallel switch.
    skipped = {
        "strict-parallel",
        *(("deferred-without-search", "search-without-deferred") if kind == "tool" else ()),
    }

    def check(body: Any) -> list[Finding]:
        found = (finding for finding in check_tools(body, meant, profile) if finding.rule not in skipped)
        return sorted(found, key=lambda finding: finding.severity != "error")

    return _checked(kind, meant, document, text, profile, check_of_part(check, path))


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
