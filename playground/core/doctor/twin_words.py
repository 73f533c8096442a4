"""What the twin view calls each row, and why its two sides differ."""

from playground.core.doctor.alignment import Subject
from playground.core.phrases import Phrase, _

CONVERSATION = _("The conversation goes in “messages” on Chat Completions, and in “input” on Responses.")
STRICT_DEFAULT = _(
    "A tool is nested on Chat Completions and flat on Responses. If you leave strict out,"
    " Chat Completions treats it as off and Responses as on."
)
DEFERRED = _(
    "Responses loads a deferred tool when the model searches for it. Chat Completions always sends it."
)
SEARCH = _("Only Responses has tool search. On Chat Completions, every tool is loaded from the start.")
SEARCH_PARTS = ("tool_search", "tool_search_call", "tool_search_output")
FILES = _(
    "An image is image_url and a file is file on Chat Completions, each with an object inside. "
    "On Responses they are input_image and input_file, and flat."
)
TOOL_FILES = _(
    "On Responses, a tool can return images and files. On Chat Completions it can return only text, "
    "so the model is told what was left out."
)
ONE_SIDE = _("Only one of the two formats has this.")
_STATE = _("Responses can continue from stored state; Chat Completions needs the whole history each time.")

_REASONS = {
    "instructions": _(
        "Instructions are a system message on Chat Completions and a field of their own on Responses."
    ),
    "message": _("The formats name content parts differently, and on Responses a message is a typed item."),
    "call": _(
        "A call is in the message's tool_calls on Chat Completions, and a function_call item with a "
        "call_id on Responses."
    ),
    "result": _(
        "A result is a tool message with tool_call_id on Chat Completions, and an output item with "
        "call_id on Responses."
    ),
    "tool": _("A tool's fields are nested under its type on Chat Completions, and flat on Responses."),
    "namespace": _(
        "Only Responses has namespaces. Chat Completions has one list, in which names must differ."
    ),
    "reasoning": _("Responses carries reasoning from round to round; Chat Completions does not."),
    "tool_choice": _("A chosen tool or subset is nested on Chat Completions, and flat on Responses."),
    "response_format": _(
        "The output format is response_format on Chat Completions, and the flat text.format on Responses."
    ),
    "verbosity": _("verbosity is inside text on Responses."),
    "reasoning_effort": _(
        "reasoning_effort is reasoning.effort on Responses. On Chat Completions, some models "
        "take tools only when the effort is “none”."
    ),
    "max_completion_tokens": _(
        "The token cap is max_completion_tokens on Chat Completions, and max_output_tokens on Responses."
    ),
    "stream_options": _(
        "A Chat Completions stream reports usage only when asked; a Responses stream always does."
    ),
    "store": _(
        "When store is omitted, Responses stores the reply, and Chat Completions follows the project's "
        "setting."
    ),
    "previous_response_id": _STATE,
    "conversation": _STATE,
    "functions": _("functions is the deprecated form of tools."),
    "answer": _(
        "The answer is in choices[0].message on Chat Completions, and is an item of the "
        "output list on Responses."
    ),
    "ending": _(
        "Chat Completions gives a finish_reason. "
        "Responses gives a status, which does not tell whether there are calls."
    ),
    "usage": _(
        "Chat Completions counts prompt_tokens and completion_tokens. Responses calls them "
        "input_tokens and output_tokens."
    ),
}

_TOPICS = {
    "instructions": _("Instructions"),
    "reasoning": _("Reasoning"),
    "model": _("Model"),
    "tool_choice": _("Tool choice"),
    "parallel_tool_calls": _("Parallel calls"),
    "response_format": _("Output format"),
    "reasoning_effort": _("Effort"),
    "max_completion_tokens": _("Token cap"),
    "previous_response_id": _("State"),
    "conversation": _("State"),
    "answer": _("Answer"),
    "ending": _("Ending"),
    "usage": _("Usage"),
}


def _key(subject: Subject) -> str:
    return subject.name if subject.kind == "setting" else subject.kind


def reason_for(subject: Subject) -> Phrase | None:
    return _REASONS.get(_key(subject))


def topic_of(subject: Subject) -> Phrase:
    match subject.kind:
        case "message":
            return _("Message: %(role)s", role=subject.name)
        case "call":
            return _("Call %(id)s", id=subject.name)
        case "result":
            return _("Result %(id)s", id=subject.name)
        case "tool":
            return _("Tool %(name)s", name=subject.name)
        case "namespace":
            return _("Namespace %(name)s", name=subject.name)
        case "item":
            return _("Item: %(type)s", type=subject.name)
    return _TOPICS.get(_key(subject)) or _("Setting: %(name)s", name=subject.name)
