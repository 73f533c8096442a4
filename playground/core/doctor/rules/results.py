"""Results that are there, but not in a shape that the endpoint takes as a result."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from playground.core.doctor.edits import changing
from playground.core.doctor.shapes import CALL_TYPES, RESULT_TYPES, is_result, kind_of, name_of, result_for
from playground.core.findings import Repair
from playground.core.jsontext import Json, as_list, as_object, as_string, as_text
from playground.core.phrases import _

# What the two formats, other vendors and frameworks call a result's id, its content and its role or type.
_ID_KEYS = ("tool_call_id", "call_id", "tool_use_id", "toolCallId")
_CONTENT_KEYS = ("content", "output", "result", "response")
_RESULT_NAMES = (
    *("tool", "function", "ipython", "observation", "tool_result", "tool-result", "tool_output"),
    *("tool_response", "function_result", "function_response", "function_output", *RESULT_TYPES),
)


@dataclass(frozen=True)
class MisshapenResult:
    index: int
    # The entry, or the part of its content, that holds the result.
    holder: Json
    call: Json
    # False if it could as well answer another call.
    is_certain: bool

    @property
    def call_id(self) -> str:
        return _id_of(self.call)


def misshapen_results(entries: list[Any]) -> Iterator[MisshapenResult]:
    objects = list(map(as_object, entries))
    answered = {_named_id(entry) for entry in objects if is_result(entry)} | {""}
    waiting = _Waiting()
    for index, entry in enumerate(objects):
        calls = [entry] if entry.get("type") in CALL_TYPES else as_list(entry.get("tool_calls"))
        # After the deprecated function_call, the role function is right.
        if calls or entry.get("function_call"):
            if not (index and objects[index - 1].get("type") in CALL_TYPES):
                waiting.start_turn()
            waiting.add(call for call in map(as_object, calls) if _id_of(call) not in answered)
        elif waiting.by_id and not is_result(entry):
            for holder in (entry, *map(as_object, as_list(entry.get("content")))):
                calls = waiting.take(holder)
                yield from (MisshapenResult(index, holder, call, len(calls) == 1) for call in calls)
                if calls and holder is entry:
                    break


class _Waiting:
    """The calls that have no result so far."""

    def __init__(self) -> None:
        self.by_id: dict[str, Json] = {}
        # The ids of the latest turn's calls, by tool.
        self._by_name: dict[str, deque[str]] = {}

    def start_turn(self) -> None:
        self._by_name = {}

    def add(self, calls: Iterable[Json]) -> None:
        for call in calls:
            self.by_id[_id_of(call)] = call
            self._by_name.setdefault(name_of(call), deque()).append(_id_of(call))

    def take(self, holder: Json) -> list[Json]:
        """The calls whose result it may be."""
        named_as_result = (holder.get("role") or holder.get("type")) in _RESULT_NAMES
        # Hosted tools' items have a call_id and an output of their own.
        if not holder.keys() & set(_CONTENT_KEYS) or not (named_as_result or "role" in holder):
            return []
        if call_id := _named_id(holder):
            ids = [call_id]
        elif not named_as_result:
            ids = []
        elif name := as_string(holder.get("name")):
            # Without an id, results answer the calls of their tool in order.
            queue = self._by_name.get(name, deque())
            while queue and queue[0] not in self.by_id:
                queue.popleft()
            ids = list(islice(queue, 1))
        else:
            ids = list(chain(*self._by_name.values()))
            self.start_turn()
        return [self.by_id.pop(call_id) for call_id in ids if call_id in self.by_id]


def _id_of(call: Json) -> str:
    return as_string(call.get("call_id") or call.get("id"))


def _named_id(holder: Json) -> str:
    return next(filter(None, (as_string(holder.get(key)) for key in _ID_KEYS)), "")


def reshaping(history_key: str) -> Repair:
    def repaired(entries: list[Any]) -> list[Any]:
        held: dict[int, list[MisshapenResult]] = {}
        for result in misshapen_results(entries):
            if result.is_certain:
                held.setdefault(result.index, []).append(result)
        return [
            new
            for index, entry in enumerate(entries)
            for new in (_as_results(entry, held[index], history_key) if index in held else [entry])
        ]

    return changing((history_key,), repaired, _("Rewrite it as the result of its call"))


def _as_results(entry: Json, held: list[MisshapenResult], history_key: str) -> list[Json]:
    """What else the entry said follows its results."""
    results = []
    for result in held:
        value = next(result.holder[key] for key in _CONTENT_KEYS if key in result.holder)
        output = "" if value is None else value if isinstance(value, list) else as_text(value)
        custom = kind_of(result.call).startswith("custom")
        results.append(result_for(result.call_id, output, history_key, custom))
    holders = {id(result.holder) for result in held}
    rest = [part for part in as_list(entry.get("content")) if id(part) not in holders]
    return [*results, entry | {"content": rest}] if rest and id(entry) not in holders else results
