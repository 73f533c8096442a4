"""Items that Responses wants the client to answer, and the shape of each answer.

The playground never acts on one. A person fills in its blanks, or it is declined in words for the model.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, as_list, as_object, as_string, as_text, present
from playground.core.phrases import InputError, Phrase, _

Typed = Mapping[str, str]

# One grey pixel. The API takes nothing but a screenshot for an answer to computer actions.
BLANK_SCREEN = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)


@dataclass(frozen=True)
class Blank:
    """One thing that a person fills in."""

    name: str
    label: Phrase
    initial: str = ""
    # None: one line.
    rows: int | None = None
    choices: tuple[str, ...] = ()
    # An attached image fills it.
    takes_image: bool = False


@dataclass(frozen=True)
class Awaited:
    answer_type: str
    blanks: Callable[[Json], list[Blank]]
    # The keys of the answer but its type and id: from what was typed, and from why there is none.
    answered: Callable[[Json, Typed], Json]
    refused: Callable[[Json, str], Json]
    # Some are run by the provider, and then only reported.
    is_for_client: Callable[[Json], bool] = lambda _item: True
    # The key of the item that its answer names, and the key that names it.
    link: tuple[str, str] = ("call_id", "call_id")
    # Its refusal has no place for words, so they follow in a message.
    is_mute: bool = False


def _commands(item: Json) -> list[Any]:
    return as_list(as_object(item.get("action")).get("commands")) or [""]


def _shell_blanks(item: Json) -> list[Blank]:
    return [
        Blank(f"{name}{index}", _("%(name)s of %(command)s", name=name, command=as_text(command)[:80]), *rest)
        for index, command in enumerate(_commands(item))
        for name, *rest in _SHELL_BLANKS
    ]


_SHELL_BLANKS: tuple[tuple[Any, ...], ...] = (("stdout", "", 2), ("stderr", "", 1), ("exit_code", "0"))


def _shell_answer(item: Json, typed: Typed) -> Json:
    entries = [
        {
            "stdout": typed[f"stdout{index}"],
            "stderr": typed[f"stderr{index}"],
            "outcome": _outcome(typed[f"exit_code{index}"].strip()),
        }
        for index in range(len(_commands(item)))
    ]
    return present(output=entries, max_output_length=as_object(item.get("action")).get("max_output_length"))


def _outcome(text: str) -> Json:
    if text == "timeout":
        return {"type": "timeout"}
    if not (text.removeprefix("-").isdecimal() and len(text) < 12):
        raise InputError(_("An exit code is a whole number, or the word timeout."))
    return {"type": "exit", "exit_code": int(text)}


def _shell_refusal(item: Json, why: str) -> Json:
    failure = {"stdout": "", "stderr": why, "outcome": {"type": "exit", "exit_code": 1}}
    return {"output": [failure for _command in _commands(item)]}


def _patch_answer(_item: Json, typed: Typed) -> Json:
    return present(status=typed["status"], output=typed["output"] or None)


def _screen_blanks(item: Json) -> list[Blank]:
    checks = [
        Blank(
            f"check{index}",
            _(
                "Acknowledge the safety check: %(said)s",
                said=as_text(check.get("message") or check.get("code")),
            ),
            "no",
            choices=("no", "yes"),
        )
        for index, check in enumerate(_checks(item))
    ]
    return [
        Blank(
            "screenshot",
            _("The screenshot afterwards: attach it, or give a web address or a file id"),
            takes_image=True,
        ),
        *checks,
    ]


def _checks(item: Json) -> list[Json]:
    return list(map(as_object, as_list(item.get("pending_safety_checks"))))


def _screen_answer(item: Json, typed: Typed) -> Json:
    given = typed["screenshot"].strip()
    if not given.startswith(("data:image/", "https://", "http://", "file-", "file_")):
        raise InputError(_("Attach a screenshot, or give its web address or file id."))
    agreed = [check for index, check in enumerate(_checks(item)) if typed[f"check{index}"] == "yes"]
    screenshot = {
        "type": "computer_screenshot",
        "file_id" if given.startswith("file") else "image_url": given,
    }
    return present(output=screenshot, acknowledged_safety_checks=agreed or None)


def _search_answer(_item: Json, typed: Typed) -> Json:
    """Each tool of the setup that was ticked comes as its JSON, under a name that starts with `found`."""
    tools = jsontext.parse_exact(typed["tools"].strip() or "[]")
    if isinstance(tools, list):
        tools[:0] = (jsontext.parse_exact(text) for name, text in typed.items() if name.startswith("found"))
    if not isinstance(tools, list) or not all(as_string(as_object(tool).get("type")) for tool in tools):
        raise InputError(_("Write a JSON list of tools, each with its type."))
    return {"execution": "client", "status": "completed", "tools": tools}


def _video(answer_type: str, example: Json, **fixed: str) -> Awaited:
    def answered(_item: Json, typed: Typed) -> Json:
        if not isinstance(output := jsontext.parse_exact(typed["output"]), dict):
            raise InputError(_("This must be a JSON object, in braces."))
        return {"execution": "client", **fixed, "output": output}

    return Awaited(
        answer_type,
        lambda _item: [Blank("output", _("Output"), jsontext.pretty(example), 5)],
        answered,
        lambda _item, why: {"execution": "client", **fixed, "output": why},
        _says_client,
    )


def _says_client(item: Json) -> bool:
    return item.get("execution") == "client"


AWAITED = {
    "mcp_approval_request": Awaited(
        "mcp_approval_response",
        lambda _item: [],
        lambda _item, _typed: {"approve": True},
        lambda _item, why: {"approve": False, "reason": why},
        link=("id", "approval_request_id"),
    ),
    "shell_call": Awaited(
        "shell_call_output",
        _shell_blanks,
        _shell_answer,
        _shell_refusal,
        lambda item: as_object(item.get("environment")).get("type") in (None, "local"),
    ),
    "local_shell_call": Awaited(
        "local_shell_call_output",
        lambda _item: [Blank("output", _("Output"), rows=2)],
        lambda item, typed: {"id": item.get("call_id"), "output": typed["output"]},
        lambda item, why: {"id": item.get("call_id"), "output": why},
    ),
    "apply_patch_call": Awaited(
        "apply_patch_call_output",
        lambda _item: [
            Blank("status", _("Status"), "completed", choices=("completed", "failed")),
            Blank("output", _("Output"), rows=2),
        ],
        _patch_answer,
        lambda _item, why: {"status": "failed", "output": why},
    ),
    "computer_call": Awaited(
        "computer_call_output",
        _screen_blanks,
        _screen_answer,
        lambda _item, _why: {"output": {"type": "computer_screenshot", "image_url": BLANK_SCREEN}},
        is_mute=True,
    ),
    "tool_search_call": Awaited(
        "tool_search_output",
        lambda _item: [Blank("tools", _("Other tools that were found, as a JSON list"), "[]", 2)],
        _search_answer,
        lambda _item, _why: {"execution": "client", "status": "completed", "tools": []},
        _says_client,
        is_mute=True,
    ),
    "video_metadata_call": _video(
        "video_metadata_call_output",
        {"duration_seconds": 10, "has_audio": False, "width": 640, "height": 360},
    ),
    "video_read_call": _video("video_read_call_output", {"frames": []}, status="completed"),
}
_LINKS = {awaited.answer_type: awaited.link[1] for awaited in AWAITED.values()}


def id_of(item: Json) -> str:
    """What the answer to an awaited item names it by."""
    return as_string(item.get(AWAITED[item["type"]].link[0]))


def answered_id(item: Json) -> str:
    """The id that an answer names. Empty for any other item."""
    key = _LINKS.get(as_string(item.get("type")))
    # The first form of a local shell's output had only an id.
    return as_string(item.get(key) or item.get("id")) if key else ""


def awaiting(items: Iterable[Json]) -> list[Json]:
    """Those that are for the client, and that no later one answers."""
    found, answered = [], set()
    for item in reversed(list(items)):
        awaited = AWAITED.get(as_string(item.get("type")))
        if not awaited:
            # An MCP call that has been made needs no approval any more.
            answered |= {answered_id(item), as_string(item.get("approval_request_id"))} - {""}
        elif awaited.is_for_client(item) and id_of(item) not in answered:
            found.append(item)
    return found[::-1]


def answer_to(item: Json, typed: Typed) -> Json:
    """Raises InputError."""
    awaited = AWAITED[item["type"]]
    filled = dict(typed)
    for blank in awaited.blanks(item):
        filled[blank.name] = typed.get(blank.name, blank.initial)
        if blank.choices and filled[blank.name] not in blank.choices:
            raise InputError(
                _("%(key)s must be one of: %(values)s.", key=blank.name, values=", ".join(blank.choices))
            )
    return _addressed(item, awaited.answered(item, filled))


def refusal_of(item: Json, why: str) -> Json:
    return _addressed(item, AWAITED[item["type"]].refused(item, why))


def read_answer(item: Json, text: str) -> Json:
    """An answer that is written out as JSON. Raises InputError unless it is one to this item."""
    answer, address = as_object(jsontext.parse_exact(text)), _addressed(item, {})
    if any(answer.get(key) != value for key, value in address.items()):
        raise InputError(
            _("The answer must be a JSON object that keeps %(keys)s.", keys=jsontext.compact(address))
        )
    return answer


def _addressed(item: Json, keys: Json) -> Json:
    awaited = AWAITED[item["type"]]
    # A call that a program made is answered to that program.
    return {
        "type": awaited.answer_type,
        awaited.link[1]: id_of(item),
        **present(caller=item.get("caller")),
        **keys,
    }
