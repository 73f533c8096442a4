"""A request in neither format.

What has no neutral form (ids of items, signatures, reasoning, unknown keys) stays in `extra` or in an
`Opaque`, marked with its origin. It is written back only there, and reported as left out elsewhere.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from playground.core.jsontext import Json, as_object, as_string, without
from playground.core.phrases import Phrase, _
from playground.core.wire.content import Content, RefusalPart, as_plain_text, parts_of, text_in
from playground.core.wire.spelling import Spelling

Endpoint = Literal["chat", "responses"]
ToolKind = Literal["function", "custom"]

ENDPOINT_NAMES: dict[Endpoint, str] = {"chat": "Chat Completions", "responses": "Responses"}
ENDPOINT_PATHS: dict[Endpoint, str] = {"chat": "chat/completions", "responses": "responses"}


def other_endpoint(endpoint: Endpoint) -> Endpoint:
    return "responses" if endpoint == "chat" else "chat"


def full_name(namespace: str, name: str) -> str:
    """Responses calls a deferred tool that has no namespace in one of the tool's own name."""
    return name if namespace in ("", name) else f"{namespace}.{name}"


@dataclass(frozen=True)
class Origin:
    endpoint: Endpoint
    # Tells providers apart without naming them. Empty for a pasted request, whose provider may be any.
    provider: str = ""


@dataclass(frozen=True, kw_only=True)
class Carried:
    extra: Json = field(default_factory=dict)
    origin: Origin | None = None


@dataclass(frozen=True)
class Message(Carried):
    role: str
    content: Content
    type: Literal["message"] = "message"
    # If it was typed with variables: that text, and the names that had no value. Neither is sent.
    template: str = ""
    unfilled: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return text_in(self.content)

    @property
    def refusal(self) -> str:
        return "".join(part.text for part in parts_of(self.content) if isinstance(part, RefusalPart))

    @property
    def shown(self) -> str:
        return as_plain_text(self.content)


@dataclass(frozen=True)
class Call(Carried):
    call_id: str
    name: str
    # Text, not a dict: models emit broken JSON, and we must show it. A custom call's input is here too.
    arguments: str
    kind: ToolKind = "function"
    type: Literal["call"] = "call"
    namespace: str = ""

    @property
    def full_name(self) -> str:
        return full_name(self.namespace, self.name)


@dataclass(frozen=True)
class Result(Carried):
    call_id: str
    output: Content
    kind: ToolKind = "function"
    type: Literal["result"] = "result"

    @property
    def text(self) -> str:
        return text_in(self.output)

    @property
    def shown(self) -> str:
        return as_plain_text(self.output)


@dataclass(frozen=True)
class Opaque(Carried):
    """Reasoning, a hosted tool or one of its items. All of it is in `extra`."""

    label: str
    text: str = ""
    type: Literal["opaque"] = "opaque"


Item = Message | Call | Result | Opaque


@dataclass(frozen=True)
class ToolDefinition(Carried):
    name: str
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None
    kind: ToolKind = "function"
    # A custom tool's format, in the flat shape that Responses uses.
    format: Json | None = None
    namespace: str = ""
    namespace_description: str | None = None
    # The model sees it only after a tool search has loaded it.
    deferred: bool = False

    @property
    def full_name(self) -> str:
        return full_name(self.namespace, self.name)

    @property
    def called_in(self) -> str:
        """The namespace that its calls carry."""
        return self.namespace or (self.name if self.deferred else "")


@dataclass(frozen=True)
class ToolChoice:
    """`named` forces its one tool. `auto` and `required` with tools are the allowed_tools forms."""

    mode: Literal["auto", "required", "none", "named"]
    # Each with its full name.
    tools: tuple[tuple[ToolKind, str], ...] = ()
    # The hosted tools among them, as tool_choice names them.
    hosted: tuple[Json, ...] = ()

    @property
    def forces(self) -> bool:
        return self.mode in ("required", "named")

    @property
    def relaxed(self) -> "ToolChoice":
        """What lets the model answer: the same subset, if it is one, but no longer forced."""
        return ToolChoice("auto") if self.mode == "named" else replace(self, mode="auto")

    def allows(self, name: str) -> bool:
        if self.tools or self.hosted:
            namespaces = (each.get("name") for each in self.hosted if each.get("type") == "namespace")
            return (
                any(name == listed for _kind, listed in self.tools) or name.rpartition(".")[0] in namespaces
            )
        return self.mode != "none"


@dataclass(frozen=True)
class OutputFormat:
    type: Literal["text", "json_object", "json_schema"]
    # For json_schema: name, schema, strict, description.
    details: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Request(Carried):
    """None means not set, and what is not set is not sent."""

    model: str | None = None
    instructions: str | None = None
    items: tuple[Item, ...] = ()
    tools: tuple[ToolDefinition | Opaque, ...] = ()
    tool_choice: ToolChoice | Opaque | None = None
    parallel: bool | None = None
    output: OutputFormat | None = None
    stream: bool | None = None
    max_tokens: int | None = None
    effort: str | None = None
    verbosity: str | None = None
    temperature: float | None = None
    store: bool | None = None
    previous_response_id: str | None = None
    # Of an imported request: its name for `max_tokens` on Chat Completions, and how it spelled the rest.
    token_cap_key: str = ""
    spelling: Spelling | None = None


class Transfer:
    """Decides what may ride along to one destination, and lists what is left out or changed."""

    def __init__(self, destination: Origin) -> None:
        self.destination = destination
        self.left_out: list[Phrase] = []
        self.changes: list[Phrase] = []

    def is_home(self, part: Carried) -> bool:
        return part.origin in (None, self.destination, Origin(self.destination.endpoint))

    def is_source_of(self, part: Carried) -> bool:
        """It came from the destination, which takes it as it is. What is typed came from nowhere."""
        return part.origin is not None and self.is_home(part)

    def extra_of(self, part: Carried, owner: str | Phrase) -> Json:
        if self.is_home(part):
            return part.extra
        # An item's id and status mean nothing elsewhere, so nothing is lost with them.
        self.leave_keys(without(part.extra, "id", "status") if isinstance(part, Item) else part.extra, owner)
        return {}

    def leave_keys(self, extra: Json, owner: str | Phrase) -> None:
        if keys := [key for key, value in extra.items() if value not in (None, "", [], {})]:
            self.leave(_("%(keys)s of %(owner)s", keys=", ".join(keys), owner=owner))

    def takes(self, part: Opaque, what: Phrase) -> bool:
        if not self.is_home(part):
            self.leave(what)
        return self.is_home(part)

    def leave(self, what: Phrase) -> None:
        self.left_out.append(what)

    def change(self, sentence: Phrase) -> None:
        self.changes.append(sentence)


@dataclass(frozen=True)
class Written:
    body: Json
    left_out: list[Phrase]
    # Whole sentences, on what was changed and what is still wrong.
    notes: tuple[Phrase, ...] = ()

    @property
    def remarks(self) -> list[Phrase]:
        return [*map(omission, self.left_out), *self.notes]


def omission(what: Phrase) -> Phrase:
    return _("Left out: %(what)s.", what=what)


def text_of(content: Any) -> str:
    """The text of content that is still JSON, in either format."""
    if not isinstance(content, list):
        return as_string(content)
    return "".join(as_string(as_object(part).get("text")) for part in content)
