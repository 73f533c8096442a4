"""A pasted function gives what CPython gives, with Pydantic converting its arguments, or it is declined."""

import dataclasses
import enum
import importlib
import inspect
import json
import re
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pydantic
import pytest
from pydantic_monty import Monty

from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import PythonSetup
from playground.core.loop.sources.base import ToolFailure
from playground.core.loop.sources.python import PythonSource
from playground.core.schemas.importers import read_paste
from playground.core.schemas.importers.python import gaps
from playground.core.schemas.validation import Validator

IMPORTS = """
import asyncio, functools, hashlib, itertools, json, math, random, re, statistics
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum, StrEnum, auto
from typing import Annotated, Any, Dict, Literal, NamedTuple, NotRequired, Optional
from uuid import UUID
from pydantic import BaseModel, ConfigDict, Field, conint, constr
from typing_extensions import TypedDict
"""
PARTS = re.split(r"^=== (.*)\n", Path(__file__).with_name("pastes.txt").read_text("utf-8"), flags=re.M)[1:]
PASTES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def registering(*arguments, **_options):
    return arguments[0] if arguments and callable(arguments[0]) else registering


def plain(value):
    if isinstance(value, pydantic.BaseModel):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return vars(value)
    return (
        value.value if isinstance(value, enum.Enum) else list(value) if isinstance(value, set) else str(value)
    )


@pytest.fixture
def load(monkeypatch):
    def load(source):
        module = ModuleType("pasted")
        monkeypatch.setitem(sys.modules, "pasted", module)
        vars(module).update(
            tool=registering, function_tool=registering, mcp=SimpleNamespace(tool=registering)
        )
        exec(source, vars(module))
        return module

    return load


async def in_cpython(function, arguments):
    try:
        result = function(**json.loads(json.dumps(arguments)))
        result = await result if inspect.isawaitable(result) else result
    except Exception as error:
        return (
            ["ValueError"]
            if isinstance(error, pydantic.ValidationError)
            else [type(error).__name__, str(error)]
        )
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=plain)


async def in_sandbox(tool, arguments):
    try:
        return await PythonSource(PythonSetup(tool.handler, tool.function), Tool(name="renamed")).answer(
            arguments
        )
    except ToolFailure as failure:
        kind, _colon, message = re.sub(r"^Line \d+: ", "", str(failure)).partition(": ")
        return [kind, message]


@pytest.mark.parametrize("name", [name for name in PASTES if ":" not in name])
async def test_a_paste_gives_what_cpython_gives(name, load):
    pasted = read_paste(IMPORTS + PASTES[name])
    [tool] = pasted.tools
    assert tool.handler, [str(note) for note in pasted.notes]
    original = load(IMPORTS + PASTES[name]).f
    if not inspect.isfunction(original):
        original = original.__wrapped__
    original = pydantic.validate_call(original)
    # As in an exported program.
    adapted = getattr(load(f"from __future__ import annotations\n{tool.handler}"), tool.function)
    calls = [json.loads(line) for line in re.findall(r"^#> (.*)", PASTES[name], re.M)]
    assert calls
    for arguments in calls:
        assert not list(Validator(tool.definition.parameters).faults(arguments))
        expected = await in_cpython(original, arguments)
        for found in (await in_sandbox(tool, arguments), await in_cpython(adapted, arguments)):
            # Pydantic's errors have their own wording.
            assert (found[:1] if expected == ["ValueError"] else found) == expected


@pytest.mark.parametrize("name", [name for name in PASTES if ":" in name])
def test_a_paste_that_would_differ_is_declined_with_the_reason(name):
    pasted = read_paste(IMPORTS + PASTES[name])
    [tool] = pasted.tools
    assert (tool.handler, tool.function) == ("", "")
    [note] = [str(note) for note in pasted.notes if "without its code" in str(note)]
    assert name.partition(": ")[2] in note


async def test_null_from_strict_mode_means_not_given_at_every_depth():
    [tool] = read_paste(
        IMPORTS + "class Q(TypedDict, total=False):\n    limit: int\n"
        "@dataclass\nclass D:\n    n: int = 2\nclass M(BaseModel):\n    n: int = 3\n"
        "def f(qs: list[Q], d: D, m: M, text: str = 'a', loose=5):\n"
        "    return [qs[0].get('limit', 10), d.n, m.n, text, loose]"
    ).tools
    given = {"qs": [{"limit": None}], "d": {"n": None}, "m": {"n": None}, "text": None, "loose": None}
    assert await in_sandbox(tool, given) == '[10, 2, 3, "a", 5]'


@pytest.mark.parametrize(
    "source",
    [
        "async def double(n: int):\n    return n * 2",
        "class Kit:\n    def double(self, n: int = 1): return n * 2",
        "@mcp.tool(name='double')\ndef twice(ctx: Context, n: int = Field(ge=0)):\n    return n * 2\ndef other(): ...",
        "tools = [{'name': 'double', 'parameters': {}}]\ndef double(n):\n    return math.floor(n * 2)",
        # Such a program passes on what the JSON held.
        "tools = [{'name': 'double', 'parameters': {}}]\ndef double(n: float):\n    return n * 2",
    ],
)
async def test_other_ways_to_write_a_function_run_too(source):
    [tool] = read_paste(source).tools
    assert (tool.definition.name, await in_sandbox(tool, {"n": 4})) == ("double", "8")


async def test_two_tools_of_one_name_keep_their_own_functions():
    tools = read_paste(
        "@tool('a')\ndef b(): return _c()\n@tool('a')\ndef a(): return 2\ndef _c(): return 1"
    ).tools
    assert [(tool.definition.name, await in_sandbox(tool, {})) for tool in tools] == [
        ("a", "1"),
        ("a_2", "2"),
    ]


def test_code_that_needs_no_conversion_is_taken_as_pasted():
    source = "def f(city: str, loud: bool = False):\n    return city  # as it came\n"
    [tool] = read_paste(source).tools
    assert (tool.handler, tool.function) == (source, "f")


def test_the_sandbox_has_every_name_that_is_let_through():
    with Monty() as pool, pool.checkout() as session:
        for module, members in gaps.MODULES.items():
            real = importlib.import_module(module)
            names = getattr(real, "__all__", dir(real)) if "*" in members else members
            used = [f"{module}.{name}" for name in names if name[0] != "_"]
            assert session.feed_run(f"import {module}\nlen([{', '.join(used)}])") == len(used)
        assert session.feed_run(f"len([{', '.join(gaps.BUILTINS)}])") == len(gaps.BUILTINS)
