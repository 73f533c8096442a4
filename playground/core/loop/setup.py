"""A setup as it was typed. Text that does not parse is kept here; `plan.py` is what refuses it."""

import secrets
from dataclasses import dataclass, field
from typing import Annotated, Literal, TypeVar

from playground.core import limits
from playground.core.doctor.vocabulary import EFFORTS, VERBOSITIES
from playground.core.loop.settings import Setting, as_they_are, on_both
from playground.core.loop.source_setups import (
    AnySource,
    AskSetup,
    HttpSetup,
    McpSetup,
    MockSetup,
    RemoteSetup,
    SourceSetup,
)
from playground.core.phrases import _
from playground.core.simulator.faults import FAULTS, PACES
from playground.core.wire.conversation import ENDPOINT_NAMES, Endpoint, full_name
from playground.core.wire.spelling import Spelling

S = TypeVar("S", bound=AnySource)

Strictness = Literal["on", "off", "omit"]
ToolChoiceSetting = Literal["", "auto", "required", "none", "named", "allowed_auto", "allowed_required"]

# The key of the one provider that everybody has.
SIMULATOR = "simulator"
DEFAULT_ROUND_CAP = 8
FIRST_COLUMN = "first"

NO_PARAMETERS = """{
  "type": "object",
  "properties": {},
  "required": [],
  "additionalProperties": false
}"""


def new_key() -> str:
    return secrets.token_hex(4)


def _is_callable(tool: "Tool") -> bool:
    return tool.kind != "hosted"


@dataclass
class Tool:
    # Stays the same when the tool is renamed.
    key: str = field(default_factory=new_key)
    name: Annotated[str, Setting(_("Name"))] = ""
    description: Annotated[str, Setting(_("Description"))] = ""
    enabled: Annotated[bool, Setting(_("Enabled"))] = True
    kind: Annotated[
        Literal["function", "custom", "hosted"],
        Setting(
            _("Kind"),
            choices={"function": _("Function (JSON arguments)"), "custom": _("Custom (free text)")},
            when=_is_callable,
        ),
    ] = "function"
    # All that is sent of a hosted tool. Its name is read from this, and is only for lists.
    definition: Annotated[str, Setting(_("Hosted tool’s JSON"), when=lambda tool: tool.kind == "hosted")] = ""
    parameters: Annotated[str, Setting(_("Parameters"), when=lambda tool: tool.kind == "function")] = (
        NO_PARAMETERS
    )
    strict: Annotated[
        Strictness,
        Setting(
            _("Strict mode"),
            choices={"on": _("On"), "off": _("Off"), "omit": _("Omitted")},
            when=lambda tool: tool.kind == "function",
        ),
    ] = "on"
    grammar_syntax: Annotated[
        Literal["", "lark", "regex"],
        Setting(
            _("Grammar syntax"),
            choices={"": _("None: any text"), "lark": "lark", "regex": "regex"},
            when=lambda tool: tool.kind == "custom",
        ),
    ] = ""
    grammar: Annotated[
        str, Setting(_("Grammar"), when=lambda tool: tool.kind == "custom" and tool.grammar_syntax)
    ] = ""
    namespace: Annotated[
        str,
        Setting(
            _("Namespace"),
            help=_("Groups related tools. Tools in different namespaces may have the same name."),
            when=_is_callable,
        ),
    ] = ""
    # Each tool of a namespace has a copy, so that it takes the namespace along to a library or a session.
    namespace_description: Annotated[
        str,
        Setting(
            _("Namespace’s description"),
            help=_("Shared by its tools. The model reads it to decide which ones to load."),
            when=lambda tool: tool.namespace.strip(),
        ),
    ] = ""
    deferred: Annotated[
        bool,
        Setting(
            _("Defer loading"),
            help=_("The model loads the tool through tool search, and only then do you pay for its schema."),
            when=_is_callable,
        ),
    ] = False
    # Other keys of its definition, as a JSON object.
    extra: Annotated[str, Setting(_("Other keys"))] = ""

    source: Annotated[
        SourceSetup,
        Setting(
            _("Result source"),
            choices={"ask": _("Ask me"), "mock": _("Mock"), "python": "Python", "http": "HTTP", "mcp": "MCP"},
            when=_is_callable,
        ),
    ] = field(default_factory=AskSetup)
    # What was typed for the other kinds, one of each at most.
    other_sources: list[SourceSetup] = field(default_factory=list)
    confirm: Annotated[
        bool, Setting(_("Ask before running"), when=lambda tool: tool.source.kind != "ask")
    ] = False
    # It came from someone else, and its new owner has not yet seen where it sends requests.
    unreviewed: bool = False
    # The fields in which a value was hidden for sharing: see hidden_values.py.
    hidden: dict[str, int] | None = None

    @property
    def full_name(self) -> str:
        """What tells it from the other tools, such as crm.get."""
        return full_name(self.namespace.strip(), self.name.strip())

    @property
    def sources(self) -> list[AnySource]:
        return [self.source, *self.other_sources]

    @property
    def remote_sources(self) -> list[HttpSetup | McpSetup]:
        """In use or not: each has an address, and may name secret headers."""
        return [source for source in self.sources if isinstance(source, RemoteSetup)]

    @property
    def mock(self) -> MockSetup | None:
        """Its mock, in use or not, if a result was written for it."""
        mock = self.source_of(MockSetup)
        return mock if mock and (mock.result.strip() or mock.files or mock.cases) else None

    def source_of(self, kind: type[S]) -> S | None:
        return next((source for source in self.sources if isinstance(source, kind)), None)

    def use(self, kind: type[S]) -> S:
        """Switch to a kind of source, with what was typed for it before."""
        chosen = self.source_of(kind) or kind()
        others = (source for source in self.sources if source is not chosen and source != type(source)())
        self.source, self.other_sources = chosen, sorted(others, key=lambda source: source.kind)
        return chosen


@dataclass(frozen=True)
class Variant:
    """Changes to a setup. `variants.py` says which there can be, and makes them."""

    name: str = ""
    changes: dict[str, str] = field(default_factory=dict)


def _has_schema(setup: "Setup") -> bool:
    return setup.output == "json_schema"


@dataclass
class Setup:
    """An empty string means not set."""

    provider: Annotated[str, Setting(_("Provider"))] = ""
    model: Annotated[str, Setting(_("Model"))] = ""
    endpoint: Annotated[Endpoint, Setting(_("Endpoint"), choices={**ENDPOINT_NAMES})] = "responses"
    instructions: Annotated[str, Setting(_("Instructions"))] = ""
    # Instructions that were imported with braces in them start with this on.
    literal_instructions: Annotated[
        bool,
        Setting(
            _("Leave the braces in the instructions as they are"),
            when=lambda setup: setup.literal_instructions,
        ),
    ] = False
    variables: Annotated[dict[str, str], Setting(_("Variables"))] = field(default_factory=dict)
    tools: list[Tool] = field(default_factory=list)

    choice: Annotated[
        ToolChoiceSetting,
        Setting(
            _("Tool choice"),
            api=on_both("tool_choice"),
            choices={
                "": _("Not sent (auto)"),
                **as_they_are("auto", "required", "none"),
                "named": _("One function"),
                "allowed_auto": "allowed_tools: auto",
                "allowed_required": "allowed_tools: required",
            },
            help={
                **dict.fromkeys(
                    ("", "auto"), _("The model decides whether to call tools or answer in text.")
                ),
                "required": _("The model must call at least one tool."),
                "none": _("The model sees the tools, but must answer in text."),
                "named": _("The model must call this tool, and no other."),
                "allowed_auto": _(
                    "The model may call only these, or answer in text. "
                    "All tools are still sent, which keeps the prompt cache."
                ),
                "allowed_required": _(
                    "The model must call one of these. "
                    "All tools are still sent, which keeps the prompt cache."
                ),
            },
        ),
    ] = ""
    # These two hold keys of tools.
    forced: Annotated[str, Setting(_("The function to call"), when=lambda setup: setup.choice == "named")] = (
        ""
    )
    allowed: Annotated[
        list[str], Setting(_("Allowed tools"), when=lambda setup: setup.choice.startswith("allowed"))
    ] = field(default_factory=list)
    force_every_round: Annotated[
        bool,
        Setting(
            _("Force it in every round"),
            when=lambda setup: setup.choice in ("named", "required", "allowed_required"),
            help={
                True: _("The model can then never answer: the run ends at the round cap."),
                False: _(
                    "Only the first round is forced. Later rounds use auto, so that the model can answer."
                ),
            },
        ),
    ] = False
    parallel: Annotated[
        Literal["", "on", "off"],
        Setting(
            _("Parallel calls"),
            api=on_both("parallel_tool_calls"),
            choices={"": _("Not sent (on)"), "on": _("On"), "off": _("Off: one call a round")},
        ),
    ] = ""

    output: Annotated[
        Literal["", "json_object", "json_schema"],
        Setting(
            _("Output format"),
            api={"chat": "response_format", "responses": "text.format"},
            choices={"": _("Text"), "json_object": _("JSON mode"), "json_schema": _("JSON schema")},
            help={
                "json_object": _(
                    "Guarantees JSON syntax only. The word “json” must be in a message; "
                    "on Responses, instructions do not count."
                )
            },
            section="output",
        ),
    ] = ""
    output_name: Annotated[str, Setting(_("Schema name"), when=_has_schema, section="output")] = "answer"
    output_schema: Annotated[str, Setting(_("Output schema"), when=_has_schema, section="output", rows=8)] = (
        ""
    )
    output_strict: Annotated[bool, Setting(_("Strict output"), when=_has_schema, section="output")] = True

    stream: Annotated[bool, Setting(_("Stream the reply"), api=on_both("stream"))] = True
    state: Annotated[
        Literal["replay", "chain", "omit"],
        Setting(
            _("State"),
            api={"responses": "store"},
            choices={
                "replay": _("Replay (store: false)"),
                "chain": "previous_response_id",
                "omit": _("Replay (store not sent)"),
            },
            help={
                "replay": _("Every request carries the whole conversation, and the provider stores nothing."),
                "chain": _("The provider stores each response, and only new items are sent."),
                "omit": _("Every request carries the whole conversation. OpenAI then stores each response."),
            },
            section="advanced",
        ),
    ] = "replay"
    round_cap: Annotated[
        str,
        Setting(
            _("Round cap"),
            range=(1, limits.MOST_ROUNDS),
            placeholder=str(DEFAULT_ROUND_CAP),
            section="advanced",
        ),
    ] = str(DEFAULT_ROUND_CAP)
    max_tokens: Annotated[
        str,
        Setting(
            _("Token cap"),
            api={"chat": "max_completion_tokens", "responses": "max_output_tokens"},
            range=(1, 10_000_000),
            direct=True,
            section="advanced",
        ),
    ] = ""
    token_cap_key: Annotated[
        Literal["", "max_tokens", "max_completion_tokens"],
        Setting(
            _("Name of the token cap"),
            choices={
                **as_they_are("", "max_tokens", "max_completion_tokens"),
                "": _("As the provider wants it"),
            },
            when=lambda setup: setup.endpoint == "chat" and setup.max_tokens.strip(),
            section="advanced",
        ),
    ] = ""
    max_tool_calls: Annotated[
        str,
        Setting(
            _("Hosted calls"),
            api={"responses": "max_tool_calls"},
            range=(1, 1_000_000),
            help=_("The most calls to hosted tools in one reply. Calls to your functions do not count."),
            direct=True,
            section="advanced",
        ),
    ] = ""
    effort: Annotated[
        str,
        Setting(
            _("Reasoning effort"),
            api={"chat": "reasoning_effort", "responses": "reasoning.effort"},
            choices=as_they_are("", *EFFORTS),
            direct=True,
            section="advanced",
        ),
    ] = ""
    reasoning_summary: Annotated[
        str,
        Setting(
            _("Reasoning summary"),
            api={"responses": "reasoning.summary"},
            choices=as_they_are("", "auto", "concise", "detailed"),
            direct=True,
            section="advanced",
        ),
    ] = ""
    verbosity: Annotated[
        str,
        Setting(
            _("Verbosity"),
            api={"chat": "verbosity", "responses": "text.verbosity"},
            choices=as_they_are("", *VERBOSITIES),
            help=dict.fromkeys(VERBOSITIES, _("How long and detailed the answer is.")),
            direct=True,
            section="advanced",
        ),
    ] = ""
    temperature: Annotated[
        str,
        Setting(
            _("Temperature"), api=on_both("temperature"), range=(0.0, 2.0), direct=True, section="advanced"
        ),
    ] = ""
    timeout: Annotated[
        str,
        Setting(
            _("Timeout (s)"),
            range=(1, limits.ROUND_SECONDS),
            placeholder=str(limits.SILENCE_SECONDS),
            section="advanced",
        ),
    ] = ""
    extra_body: Annotated[
        str,
        Setting(
            _("Extra body"),
            help=_("A JSON object, merged into every request."),
            placeholder='{"top_p": 0.9}',
            section="advanced",
            rows=3,
        ),
    ] = ""

    fault: Annotated[
        str, Setting(_("Fault in the next round"), choices={"": _("None"), **FAULTS}, section="simulator")
    ] = ""
    pace: Annotated[
        Literal["instant", "natural", "slow"], Setting(_("Pace"), choices=PACES, section="simulator")
    ] = "natural"
    # A person writes each reply.
    play: Annotated[bool, Setting(_("Play the model"), section="simulator")] = False

    # The columns beside the setup itself, by their keys: see `columns.py`. A run's frozen setup has none.
    columns: dict[str, Variant] = field(default_factory=dict)
    side_by_side: Annotated[bool, Setting(_("Side by side"), when=lambda setup: setup.columns)] = False
    # Which column the setup itself is.
    column_key: str = FIRST_COLUMN
    column_name: str = ""

    # Of the request that it was imported from.
    spelling: Spelling | None = None

    # The fields in which a value was hidden for sharing: see hidden_values.py.
    hidden: dict[str, int] | None = None
    # Its session arrived with [secret] in the conversation. Of its runs, only those begun since have this.
    came_masked: bool = False

    @property
    def tool_groups(self) -> list[list[Tool]]:
        """Those that are on, as Responses lists them: a namespace stands where its first tool does."""
        groups: dict[str | int, list[Tool]] = {}
        for position, tool in enumerate(self.tools):
            if tool.enabled:
                groups.setdefault(tool.namespace.strip() or position, []).append(tool)
        return list(groups.values())

    @property
    def enabled_tools(self) -> list[Tool]:
        return [tool for group in self.tool_groups for tool in group]

    @property
    def callable_tools(self) -> list[Tool]:
        """Those that are on, are called by name and have a result source."""
        return list(filter(_is_callable, self.enabled_tools))

    @property
    def sent_tools(self) -> list[Tool]:
        """In the request's order. Chat Completions has no hosted tools."""
        return self.callable_tools if self.endpoint == "chat" else self.enabled_tools

    @property
    def instructions_template(self) -> str:
        """Empty if variables are not to be filled in them."""
        return "" if self.literal_instructions else self.instructions

    def tool(self, key: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.key == key), None)
