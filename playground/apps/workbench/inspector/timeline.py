"""A stream event by event: when each came, and what it added to the reply."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from playground.core.jsontext import Json, as_list, as_object, as_text, well_formed
from playground.core.phrases import _
from playground.core.wire.assemble import ReplyReader
from playground.core.wire.media import without_base64
from playground.core.wire.reply import Part
from playground.core.wire.sse import decode_json

MOST_EVENTS = 100_000
_LONGEST_EVENT = 20_000
_TITLES = {"text": _("Text"), "reasoning": _("Reasoning"), "refusal": _("Refusal")}


def timeline(chunks: Iterable[tuple[bytes, float | None]]) -> Json:
    """For static/js/inspector.js. An event is [ms, name, raw text, [[part, starts over, text], ...]]."""
    reader = ReplyReader()
    events: list[list[object]] = []
    seen: dict[Part, tuple[int, int]] = {}
    places: list[str] = []
    name = ""
    for line, ms in _lines(chunks):
        reader.feed(line)
        text = line.decode(errors="replace").strip().removeprefix("\ufeff")
        if text.startswith("event:"):
            name = text[6:].strip()
            continue
        changes: list[tuple[int, bool, str]] = []
        for index, part in enumerate(reader.parts):
            now, before = (part.revision, len(part.pieces)), seen.get(part)
            if now == before:
                continue
            if before is None:
                places.append(_place(part, text, opened=sum(change[1] for change in changes)))
            afresh = before is None or before[0] != now[0]
            changes.append(
                (index, afresh, "".join(part.pieces[0 if before is None or afresh else before[1] :]))
            )
            seen[part] = now
        if text or changes:
            events.append(
                [
                    ms,
                    name or _name(text, [reader.parts[change[0]] for change in changes]),
                    without_base64(text)[:_LONGEST_EVENT],
                    changes,
                ]
            )
        name = ""
        if len(events) == MOST_EVENTS:
            break
    parts = [
        {"title": part.full_name or str(_TITLES.get(part.kind, "")), "place": place}
        for part, place in zip(reader.parts, places, strict=False)
    ]
    return {
        "events": events if reader.streamed else [],
        "parts": parts,
        "shortened": len(events) == MOST_EVENTS,
    }


def _lines(chunks: Iterable[tuple[bytes, float | None]]) -> Iterator[tuple[bytes, float | None]]:
    """A line has arrived when its last byte has."""
    begun: list[bytes] = []
    ms = None
    for chunk, ms in chunks:
        for piece in chunk.splitlines(keepends=True):
            begun.append(piece)
            if piece.endswith((b"\n", b"\r")):
                yield b"".join(begun), ms
                begun = []
    yield b"".join(begun) + b"\n", ms


def _event_in(line: str) -> Json:
    with suppress(ValueError, RecursionError):
        return as_object(decode_json(line.removeprefix("data:").strip()))
    return {}


def _name(line: str, grown: list[Part]) -> str:
    """Chat Completions names no event, so it is called after what it carries."""
    if not line.startswith("data:"):
        return "comment"
    if line.endswith("[DONE]"):
        return "[DONE]"
    if grown and '"choices"' in line:
        return "delta." + {"text": "content", "call": "tool_calls"}.get(grown[0].kind, grown[0].kind)
    event = _event_in(line)
    if event.get("type"):
        return well_formed(as_text(event["type"]))
    if any(as_object(choice).get("finish_reason") for choice in as_list(event.get("choices"))):
        return "finish_reason"
    return next((key for key in ("error", "usage") if event.get(key)), "delta")


def _place(part: Part, line: str, opened: int) -> str:
    """What the stream itself tells this part's pieces apart by."""
    event = _event_in(line)
    if "choices" not in event:
        item_id = event.get("item_id") or as_object(event.get("item")).get("id") or part.call_id
        return well_formed(f"item {as_text(item_id)}") if item_id else ""
    choice = as_object(next(iter(as_list(event["choices"])), None))
    entries = as_list(as_object(choice.get("delta")).get("tool_calls"))
    if part.kind != "call" or not entries:
        return ""
    index = as_object(entries[min(opened, len(entries) - 1)]).get("index")
    return f"index {index}" if type(index) is int else str(_("no index"))
