"""A reply's items, ending and usage, written as each format has them."""

from dataclasses import asdict

from playground.core.jsontext import Json, present
from playground.core.phrases import Phrase
from playground.core.wire.chat import write as chat_write
from playground.core.wire.content import with_refusal
from playground.core.wire.conversation import Endpoint, Item, Message, Opaque, Origin, Transfer
from playground.core.wire.reply import Reply, Usage
from playground.core.wire.responses import write as responses_write


def reply_bodies(reply: Reply, sent: Endpoint) -> tuple[dict[Endpoint, Json], list[Phrase]]:
    home = next((item.origin for item in reply.items if item.origin), Origin(sent))
    chat = Transfer(home if sent == "chat" else Origin("chat"))
    responses = Transfer(home if sent == "responses" else Origin("responses"))
    bodies: dict[Endpoint, Json] = {
        "chat": _chat(reply, sent, chat),
        "responses": _responses(reply, sent, responses),
    }
    return bodies, [*chat.left_out, *responses.left_out]


def _early_ending(reply: Reply) -> str | None:
    """As Chat Completions names it. None for a reply that ended well, failed or just stopped."""
    if reply.outcome == "refused" and not reply.refusal:
        return "content_filter"
    return "length" if reply.outcome == "truncated" and reply.ending in ("length", "incomplete") else None


def _ended_well(reply: Reply) -> bool:
    return reply.outcome == "complete" or (reply.outcome == "refused" and bool(reply.refusal))


def _chat(reply: Reply, sent: Endpoint, transfer: Transfer) -> Json:
    opaque = [item for item in reply.items if isinstance(item, Opaque)]
    items: list[Item] = [*opaque, Message("assistant", with_refusal(reply.text, reply.refusal)), *reply.calls]
    ending = ("tool_calls" if reply.calls else "stop") if _ended_well(reply) else _early_ending(reply)
    choice = {
        "message": chat_write.write_items(items, transfer)[-1],
        "finish_reason": (reply.ending or None) if sent == "chat" else ending,
    }
    return present(choices=[choice], error=_error(reply), usage=_usage(reply.usage, "prompt", "completion"))


def _responses(reply: Reply, sent: Endpoint, transfer: Transfer) -> Json:
    output = []
    for item in reply.items:
        written = responses_write.write_item(item, transfer)
        if written and isinstance(item, Message) and isinstance(written["content"], str):
            parts = [{"type": "output_text", "text": item.text}] if item.text else []
            written["content"] = parts + (
                [{"type": "refusal", "refusal": item.refusal}] if item.refusal else []
            )
        if written and (not isinstance(item, Message) or written["content"] or transfer.is_source_of(item)):
            output.append(written)
    early = _early_ending(reply)
    status = "completed" if _ended_well(reply) else "incomplete" if early else "in_progress"
    return present(
        output=output,
        status=(sent == "responses" and reply.ending) or ("failed" if reply.outcome == "error" else status),
        incomplete_details=early and {"reason": "max_output_tokens" if early == "length" else early},
        error=_error(reply),
        usage=_usage(reply.usage, "input", "output"),
    )


def _error(reply: Reply) -> Json | None:
    return {key: value for key, value in asdict(reply.error).items() if value} if reply.error else None


def _usage(usage: Usage | None, input_name: str, output_name: str) -> Json | None:
    if usage is None:
        return None
    return {
        f"{input_name}_tokens": usage.input,
        f"{input_name}_tokens_details": {
            "cached_tokens": usage.cached,
            "cache_write_tokens": usage.cache_write,
        },
        f"{output_name}_tokens": usage.output,
        f"{output_name}_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }
