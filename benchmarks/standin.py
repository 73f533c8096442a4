"""A provider that costs next to nothing, in a process of its own.

The model's name says what to stream: `text-5000-0` is 5,000 text deltas at once, `arguments-5000-0` the
same in one call's arguments, and `text-500-50` is 500 deltas at 50 a second, each with the time it was sent.
`agent-60-0` says a sentence and calls the next of 60 tools, and on Responses repeats what OpenAI repeats.
"""

import asyncio
import itertools
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_STEPS = itertools.count()
_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


def _chat(delta: dict, ending: str | None = None) -> str:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": ending}
    chunk = {
        "id": "chatcmpl-1",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
        "choices": [choice],
    }
    return f"data: {json.dumps(chunk)}\n\n"


def _event(name: str, **fields: object) -> str:
    event = {"type": f"response.{name}", "sequence_number": 1, **fields}
    return f"event: response.{name}\ndata: {json.dumps(event)}\n\n"


def _delta(chat: bool, calling: bool, piece: str) -> str:
    if chat:
        return _chat(
            {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}
            if calling
            else {"content": piece}
        )
    name = "function_call_arguments.delta" if calling else "output_text.delta"
    return _event(name, item_id="item_1", output_index=0, content_index=0, delta=piece, logprobs=[])


def _opening(chat: bool, calling: bool) -> str:
    if chat:
        call = {
            "index": 0,
            "id": "call_1",
            "type": "function",
            "function": {"name": "get_weather", "arguments": ""},
        }
        head = _chat({"role": "assistant", **({"tool_calls": [call]} if calling else {})})
    else:
        call = {"type": "function_call", "call_id": "call_1", "name": "get_weather", "arguments": ""}
        item = {
            "id": "item_1",
            **(call if calling else {"type": "message", "role": "assistant", "content": []}),
        }
        head = _event("output_item.added", output_index=0, item=item)
    return head + (_delta(chat, True, '{"city": "') if calling else "")


def _closing(chat: bool, calling: bool) -> str:
    last = _delta(chat, calling, 'THE-END"}' if calling else "THE-END")
    return last + (
        _chat({}, "stop") + "data: [DONE]\n\n"
        if chat
        else _event("completed", response={"status": "completed"})
    )


def _framed(text: str) -> bytes:
    return b"%x\r\n%s\r\n" % (len(text), text.encode())


@cache
def _at_once(chat: bool, calling: bool, count: int) -> bytes:
    """Each event in an HTTP chunk of its own, as a real server sends them."""
    words = (f"word{number}{' ' if calling or number % 60 else chr(10) * 2}" for number in range(count))
    return b"".join(_framed(_delta(chat, calling, word)) for word in words)


def _agent_reply(body: dict, tools: int) -> str:
    step = next(_STEPS)
    words = [f"word{step * 31 + number} " for number in range(30)]
    name, arguments = f"tool_{step % tools}", json.dumps({"step": f"step {step}"})
    if "messages" in body:
        call = {"index": 0, "id": f"call_{step}", "function": {"name": name, "arguments": arguments}}
        deltas = [*({"content": word} for word in words), {"tool_calls": [call]}]
        return "".join(map(_chat, deltas)) + _chat({}, "tool_calls") + "data: [DONE]\n\n"
    response = {
        "id": f"resp_{step}",
        "status": "in_progress",
        "output": [],
        "tools": body["tools"],
        "top_p": 1,
    }
    part = {"type": "output_text", "text": "".join(words), "annotations": []}
    output = [
        {"id": f"msg_{step}", "type": "message", "role": "assistant", "content": [part]},
        {
            "id": f"fc_{step}",
            "type": "function_call",
            "call_id": f"call_{step}",
            "name": name,
            "arguments": arguments,
        },
    ]
    place = {"item_id": f"msg_{step}", "output_index": 0, "content_index": 0}
    return "".join(
        [
            _event("created", response=response),
            _event("in_progress", response=response),
            _event("output_item.added", output_index=0, item=output[0] | {"content": []}),
            *(_event("output_text.delta", **place, delta=word) for word in words),
            _event("output_text.done", **place, text=part["text"]),
            _event("content_part.done", **place, part=part),
            *(_event("output_item.done", output_index=index, item=item) for index, item in enumerate(output)),
            _event("completed", response=response | {"status": "completed", "output": output}),
        ]
    )


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            if head.startswith("get"):
                writer.write(b'HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\n{"data": []}')
                continue
            body = json.loads(await reader.readexactly(int(head.split("content-length:")[1].split()[0])))
            kind, count, rate = body["model"].split("-")
            if kind == "agent":
                writer.write(_HEAD + _framed(_agent_reply(body, int(count))) + _framed(""))
                continue
            chat, calling = "messages" in body, kind == "arguments"
            writer.write(_HEAD + _framed(_opening(chat, calling)))
            if not int(rate):
                writer.write(_at_once(chat, calling, int(count)))
            began = time.monotonic()
            for number in range(int(count) if int(rate) else 0):
                await asyncio.sleep(began + number / int(rate) - time.monotonic())
                writer.write(_framed(_delta(chat, calling, f"@{time.time():.4f}; ")))
            writer.write(_framed(_closing(chat, calling)) + _framed(""))
            await writer.drain()
    except (asyncio.IncompleteReadError, ConnectionError, RuntimeError):
        writer.close()


async def _serve() -> None:
    server = await asyncio.start_server(_answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def stand_in() -> Iterator[str]:
    """Its base URL."""
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        finally:
            process.kill()


if __name__ == "__main__":
    import uvloop

    uvloop.run(_serve())
