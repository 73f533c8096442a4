"""Answer a call with a Python function: the one door for running users' code.

Monty interprets a subset of Python in worker processes, with no files, network or environment.
"""

import ast
import asyncio
import atexit
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from playground.core import limits
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import PythonSetup
from playground.core.loop.sources.base import SourceError, ToolFailure
from playground.core.phrases import _

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyRuntimeError, MontySyntaxError

_SCRIPT = "tool.py"
_WORKERS = 8
_MOST_PRINTED = 10_000
_Function = ast.FunctionDef | ast.AsyncFunctionDef

# Monty's asynchronous API aborts the process at exit, so its blocking one runs in threads.
_threads = ThreadPoolExecutor(_WORKERS, "python-tool")
_starting = threading.Lock()


@cache
def _pool() -> "Monty":
    from pydantic_monty import Monty

    pool = Monty(
        min_processes=1, max_processes=_WORKERS, request_timeout=3 * limits.PYTHON_SECONDS
    ).__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool


@lru_cache(maxsize=limits.MOST_TOOLS)
def functions_in(code: str) -> dict[str, _Function]:
    """Raises SourceError."""
    if len(code) > limits.PYTHON_CHARACTERS:
        raise SourceError(
            "code", _("The code is longer than %(limit)s characters.", limit=f"{limits.PYTHON_CHARACTERS:,}")
        )
    try:
        module = ast.parse(code)
    except SyntaxError as error:
        raise SourceError(
            "code", _("Line %(line)s: %(cause)s", line=error.lineno or 1, cause=error.msg)
        ) from None
    except (RecursionError, MemoryError, ValueError):
        raise SourceError("code", _("The code is nested too deeply.")) from None
    return {node.name: node for node in module.body if isinstance(node, _Function)}


def function_of(setup: PythonSetup, tool: Tool) -> _Function:
    """The one that was chosen, or has the tool's name, or is alone. Raises SourceError."""
    functions = functions_in(setup.code)
    if not functions:
        raise SourceError("code", _("Define a function. It is called with the arguments by name."))
    # A helper that is left after the chosen function was deleted is not the tool.
    alone = [name for name in functions if len(functions) == 1 and not (setup.function and name[0] == "_")]
    for name in (setup.function, tool.name.strip(), *alone):
        if name in functions:
            return functions[name]
    raise SourceError(
        "function",
        _(
            "The code has no function named %(name)s. Choose which one answers the call: %(names)s.",
            name=setup.function or tool.name.strip(),
            names=", ".join(list(functions)[:20]),
        ),
    )


def keep_function(tool: Tool) -> None:
    """Call before a rename, since the name may be all that says which function is the tool."""
    for setup in (tool.source, *tool.other_sources):
        with suppress(SourceError):
            if isinstance(setup, PythonSetup) and len(functions_in(setup.code)) > 1:
                setup.function = function_of(setup, tool).name


class PythonSource:
    kind = "python"
    has_effects = False

    def __init__(self, setup: PythonSetup, tool: Tool) -> None:
        self.code = setup.code
        self.function = function_of(setup, tool)
        self.takes_text = tool.kind == "custom"
        signature = self.function.args
        positional = signature.args[max(0, len(signature.args) - len(signature.defaults)) :]
        named = [
            argument
            for argument, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
            if default
        ]
        # Strict mode says "not given" with null, which must not override a default.
        self.defaulted = [argument.arg for argument in (*positional, *named)]
        # What the latest call printed.
        self.printed = ""

    async def answer(self, arguments: Any) -> str:
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None or name not in self.defaulted
        }
        return await asyncio.get_running_loop().run_in_executor(_threads, self._run, given)

    def _run(self, arguments: dict[str, Any]) -> str:
        import pydantic_monty as monty

        call = f"{self.function.name}({'_tool_given[_tool_key]' if self.takes_text else '**_tool_given'})"
        # Written out inside the sandbox, so that the limits hold for a value that is huge only as text.
        driver = _DRIVER.format(
            call=f"await {call}" if isinstance(self.function, ast.AsyncFunctionDef) else call
        )
        inputs = {"_tool_given": arguments, "_tool_key": "input", "_tool_most": limits.RESULT_CHARACTERS}
        bounds = monty.ResourceLimits(
            max_feed_duration_secs=limits.PYTHON_SECONDS,
            max_total_sleep_secs=limits.PYTHON_SECONDS,
            max_memory=limits.PYTHON_MEMORY_BYTES,
        )
        self.printed = ""
        with _starting:
            pool = _pool()
        try:
            with pool.checkout(
                script_name=_SCRIPT, limits=bounds, assert_message_annotations=False
            ) as session:
                session.feed_run(_BUILT_INS)
                return str(
                    session.feed_run(f"{self.code}\n{driver}", inputs=inputs, print_callback=self._print)
                )
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            raise ToolFailure(self._located(error)) from None
        except monty.MontyError:
            raise ToolFailure("The function used too much time or memory, and was stopped.") from None

    def _print(self, _stream: str, text: str) -> None:
        if len(self.printed) < _MOST_PRINTED:
            self.printed = (self.printed + text)[:_MOST_PRINTED]

    def _located(self, error: "MontyRuntimeError | MontySyntaxError") -> str:
        lines = [frame.line for frame in error.traceback() if frame.line <= self.code.count("\n") + 1]
        return f"{f'Line {lines[-1]}: ' if lines else ''}{error.display('type-msg')[:2000]}"


# The user's code shares these globals, and may give a built-in name to a function of its own.
_BUILT_INS = "_tool_is, _tool_str, _tool_sets = isinstance, str, (set, frozenset)"
_DRIVER = """
import dataclasses as _tool_dataclasses
import json as _tool_json
def _tool_plain(value):
    if _tool_is(value, _tool_sets):
        return [*value]
    if _tool_dataclasses.is_dataclass(value):
        return {{name: getattr(value, name) for name in value.__dataclass_fields__}}
    return value.model_dump() if hasattr(value, "model_dump") else f"{{value!s}}"
_tool_result = {call}
if not _tool_is(_tool_result, _tool_str):
    _tool_result = _tool_json.dumps(_tool_result, ensure_ascii=False, default=_tool_plain)
_tool_result[: _tool_most + 1]
"""
