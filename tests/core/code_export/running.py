"""Run an export for real, against the Simulator over HTTP."""

import asyncio
import difflib
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from playground.core.code_export.export import export
from playground.core.doctor.provider_facts import facts_at
from playground.core.loop.connection import OPENAI_URL, Connection, origin_of
from playground.core.loop.transcript import Turn
from playground.core.simulator.server import MemoryStore, Simulator
from playground.core.wire.conversation import Message
from tests.core.loop.driving import QUESTION, Conversation
from tests.server import environment

PROGRAMS = {"python": sys.executable, "node": "node", "curl": "sh"}
NASTY = (
    '"a" \'b\' \\ \\n \\" \n\r\t""" \'\'\' `x` ${x} $(touch made) $HOME */ \u2028\u2029\x00\x7f\x85'
    " {x} 東京 😀 \U000e0001 «request»\n@end\nJSON\n$"
)


def snippet_of(language, setup, message=QUESTION, *, earlier=(), url="", base_url=OPENAI_URL, **options):
    """`message` may be a whole turn."""
    last = message if isinstance(message, Turn) else Turn((Message("user", message),))
    options = {"origin": origin_of(url, setup.endpoint), "provider": facts_at(url)} | options
    return export(language, setup=setup, turns=[*earlier, last], base_url=base_url, **options)


def comparable(bodies):
    """Ids differ from run to run, so they are numbered. A JSON result may differ in its spaces."""
    ids = {}

    def plain(value, key=""):
        if isinstance(value, list):
            return [plain(inner) for inner in value]
        if isinstance(value, dict):
            return {name: plain(value[name], name) for name in sorted(value)}
        if isinstance(value, str) and re.fullmatch(r"id|.*(call|response)_id|encrypted_content", key):
            return ids.setdefault(value, len(ids))
        if isinstance(value, str) and key in ("content", "output"):
            with suppress(ValueError):
                return {"json": json.loads(value)}
        return value

    return plain(bodies)


def results_in(body):
    entries = body.get("messages") or body["input"]
    return [
        entry.get("output", entry.get("content"))
        for entry in entries
        if entry.get("role") == "tool" or "output" in entry
    ]


class Bench:
    def __init__(self, language, folder):
        self.language, self.folder = language, folder
        self.simulator, self.bodies, self.keys = Simulator(MemoryStore()), [], []
        # One for each request, in order.
        self.faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.bench = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def run(
        self,
        setup,
        message=QUESTION,
        *,
        earlier=(),
        typed="",
        base_url=OPENAI_URL,
        endpoint=None,
        **variables,
    ):
        self.snippet = snippet_of(
            self.language, setup, message, earlier=earlier, url=self.url, base_url=base_url, endpoint=endpoint
        )
        (self.folder / self.snippet.filename).write_text(self.snippet.code, "utf-8")
        self.bodies.clear()
        variables = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "test-key", "NO_PROXY": "*"} | variables
        return subprocess.run(
            [PROGRAMS[self.language], self.snippet.filename],
            cwd=self.folder,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            env=environment(**variables),
            timeout=60,
        )

    def conversation(self, setup, *messages):
        conversation = Conversation(Connection(self.url, {}, "private"), setup)
        for message in messages:
            conversation.requests.clear()
            asyncio.run(conversation.say(message))
        return conversation

    def compare(self, setup, *messages, exit_code=0):
        """Run the last message in the playground and as an export. Both must send the same requests."""
        own = self.conversation(setup, *messages)
        done = self.run(setup, messages[-1], earlier=own.turns[:-1])
        assert done.returncode == exit_code, done.stderr
        if comparable(self.bodies) != comparable(own.requests):
            pytest.fail(_difference(own.requests, self.bodies))
        assert done.stdout.strip() == own.rounds[-1].reply.text.strip()
        return own


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asyncio.run(self._answer(self.server.bench, self.rfile.read(int(self.headers["content-length"]))))

    async def _answer(self, bench, content):
        bench.bodies.append(json.loads(content))
        bench.keys.append(self.headers["authorization"])
        headers = {"x-simulator-fault": bench.faults.pop(0)} if bench.faults else {}
        answer = await bench.simulator.handle("POST", self.path.removeprefix("/v1"), headers, content)
        self.send_response(answer.status)
        self.send_header("content-type", answer.headers["content-type"])
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(b"".join([piece async for piece in answer.body]))

    def log_message(self, *arguments):
        pass


def _difference(*sides):
    lines = [json.dumps(comparable(side), indent=1, sort_keys=True).splitlines() for side in sides]
    return "\n".join(difflib.unified_diff(*lines, "playground", "export", lineterm=""))
