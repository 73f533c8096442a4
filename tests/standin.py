"""A provider that answers as a test tells it to, over real HTTP."""

import json
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# In a reply's pieces: wait until the test releases it, or the client hangs up. A float is a pause.
HOLD = object()


@dataclass
class Answer:
    pieces: list
    status: int = 200
    headers: dict = field(default_factory=lambda: {"content-type": "text/event-stream"})


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


def chunk(delta=None, ending=None):
    return (
        f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta or {}, 'finish_reason': ending}]})}\n\n"
    )


def says(*texts, ending="stop"):
    pieces = [text if text is HOLD else chunk({"content": text}) for text in texts]
    return Answer([*pieces, chunk(ending=ending), "data: [DONE]\n\n"])


def calls(*wanted, ending="tool_calls"):
    entries = [
        {"index": index, "id": f"call_{name}_{index}", "function": {"name": name, "arguments": arguments}}
        for index, (name, arguments) in enumerate(wanted)
    ]
    return Answer(
        [*(chunk({"tool_calls": [entry]}) for entry in entries), chunk(ending=ending), "data: [DONE]\n\n"]
    )


def response(*items, streamed=None, **fields):
    """A Responses stream. `streamed` is what its events say of the items, if that differs."""
    whole = {"id": "resp_1", "object": "response", "status": "completed", "output": items, **fields}
    events = [
        {"type": "response.output_item.done", "output_index": index, "item": item}
        for index, item in enumerate(streamed or items)
    ]
    events.append({"type": "response.completed", "response": whole})
    return Answer([f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events])


def fails(status, message="No.", **headers):
    return Answer(
        [json.dumps({"error": {"message": message}})], status, {"content-type": "application/json", **headers}
    )


class StandIn:
    def __init__(self):
        self.answers, self.seen = [], []
        self.released, self.hung_up = threading.Event(), threading.Event()
        ThreadingHTTPServer.request_queue_size = 512
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *answers):
        self.answers += answers

    @property
    def bodies(self):
        return [seen.body for seen in self.seen if seen.method == "POST"]

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        stand_in = self.server.stand_in
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        stand_in.seen.append(
            Seen(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, content)
        )
        if self.path.endswith("/v1/models"):
            answer = Answer(['{"data": [{"id": "small"}, {"id": "large"}]}'], headers={})
        else:
            answer = stand_in.answers.pop(0) if stand_in.answers else fails(500, "The test gave no answer.")
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            for piece in answer.pieces:
                if isinstance(piece, float):
                    time.sleep(piece)
                elif piece is not HOLD:
                    self.wfile.write(piece.encode() if isinstance(piece, str) else piece)
                while piece is HOLD and not stand_in.released.is_set():
                    if select.select([self.connection], [], [], 0.1)[0]:
                        raise ConnectionError
        except ConnectionError:
            stand_in.hung_up.set()

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass
