"""Check a custom tool's input against its grammar, with llguidance, the engine that OpenAI's guide names.

It runs in a process of its own: a long chain of rules overflows its stack, and thousands of optional parts
keep it busy for minutes, and neither can be stopped from Python.
"""

import atexit
import hashlib
import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from playground.core.jsontext import Json, as_string, compact
from playground.core.memory import Memory
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.grammar import LONGEST_GRAMMAR

# The engine gives up sooner by itself, wherever it can read the clock.
LONGEST_WAIT_SECONDS = 3.0
_COMMAND = (sys.executable, "-P", str(Path(__file__).with_name("engine.py")))
_BYTES_OF_OBJECTS = 300
_TOO_INTRICATE = _("The grammar is too intricate, or the input too long.")


class _Engine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        # Each costs the whole wait, so it is tried only once.
        self._fatal: set[int] = set()
        # So that a thread can do the waiting, and the event loop then finds the answer here.
        self._answers = Memory[bytes](2**20)

    def ask(self, grammar: Json, text: str | None) -> Json:
        syntax, definition = (as_string(grammar.get(key)) for key in ("syntax", "definition"))
        if len(definition) > LONGEST_GRAMMAR:
            raise InputError(_TOO_INTRICATE)
        question = json.dumps([syntax, definition.strip("\r\n"), text])
        key = hashlib.sha256(question.encode()).digest()
        line = self._answers.get(key)
        if line is None and hash(definition) not in self._fatal:
            with self._lock:
                if hash(definition) in self._fatal:
                    raise InputError(_TOO_INTRICATE)
                if line := self._exchange(question):
                    self._answers.keep(key, line, len(line) + _BYTES_OF_OBJECTS)
                else:
                    self._fatal.add(hash(definition))
                    self.stop()
        answer: Json = json.loads(line or "{}")
        if not answer:
            raise InputError(_TOO_INTRICATE)
        if "error" in answer:
            raise InputError(_("The grammar cannot be compiled: %(cause)s", cause=answer["error"]))
        return answer

    def _exchange(self, question: str) -> bytes:
        process = self._process if self._process and self._process.poll() is None else self._start()
        assert process.stdin
        assert process.stdout
        timer = threading.Timer(LONGEST_WAIT_SECONDS, process.kill)
        timer.start()
        try:
            process.stdin.write(f"{question}\n".encode())
            process.stdin.flush()
            return process.stdout.readline()
        except OSError:
            return b""
        finally:
            timer.cancel()

    def _start(self) -> "subprocess.Popen[bytes]":
        self.stop()
        with suppress(OSError):
            pipe = subprocess.PIPE
            process = self._process = subprocess.Popen(
                _COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
            # It writes an empty line when it is ready.
            if process.stdout and process.stdout.readline():
                return process
        raise InputError(_("The grammar engine, llguidance, did not start."))

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


_engine = _Engine()
atexit.register(_engine.stop)


def fault_in(text: str, grammar: Json) -> Phrase | None:
    """Raises InputError if it cannot be told."""
    answer = _engine.ask(grammar, text)
    if answer["fits"]:
        return None
    # Lark also skips what is to be ignored at both ends, and llguidance only in between.
    ignores = grammar.get("syntax") == "lark" and "%ignore" in grammar["definition"]
    if ignores and text != text.strip() and _engine.ask(grammar, text.strip())["fits"]:
        return None
    before, rest = text[: answer["until"]], text[answer["until"] :]
    if not rest:
        return _("The input ends before the grammar does.")
    return _(
        "Line %(line)s, column %(column)s: %(found)s cannot stand here.",
        line=before.count("\n") + 1,
        column=len(before) - before.rfind("\n"),
        found=compact(rest[:20]),
    )


def input_fitting(grammar: Json, *wanted: str) -> str | None:
    """The first of the wanted texts that fits, or else a short one that does, if one is found."""
    with suppress(InputError):
        fitting = next((text for text in wanted if fault_in(text, grammar) is None), None)
        return fitting or as_string(_engine.ask(grammar, None)["example"]) or None
    return None
