import textwrap

import pytest

from playground.core.phrases import InputError
from playground.core.schemas.importers import read_paste
from playground.core.schemas.repair import make_strict

STRING = {"type": "string"}
WEATHER = '''def weather(city: str, days: int = 3):
    """Get the weather.

    Args:
        city: The city,
            by name.
    """
    return f"{city} {days + 1}"  # one more
'''
SHOP = '''
import json, requests
from datetime import date
from enum import Enum
from pydantic import BaseModel, Field

class Size(str, Enum):
    SMALL = "s"
    LARGE = "l"

class Base(BaseModel):
    count: int = Field(1, ge=1, description="How many.")

class Line(Base):
    """One line."""
    size: Size = Field(alias="Size")
    extras: list["Line"] = Field(default_factory=list, max_length=3)

PRICES = {Size.SMALL: 2}
PRICES[Size.LARGE] = 5

def cost(line):
    return PRICES[line.size] * line.count + sum(cost(extra) for extra in line.extras)

def order(lines: list[Line], day: date | None = None, size: Size = Size.SMALL) -> str:
    """Place an order."""
    return json.dumps([sum(map(cost, lines)), day.year, size.value, lines[0].model_dump()["count"]])

print(requests.get("x"))
'''


def only_tool(source):
    [tool] = read_paste(source).tools
    return tool


@pytest.mark.parametrize(
    ("annotation", "schema"),
    [
        ("Optional[str]", {"type": ["string", "null"]}),
        ("'int | str | None'", {"anyOf": [{"type": "integer"}, STRING, {"type": "null"}]}),
        ("t.Literal['a', 'b'] | None", {"type": ["string", "null"], "enum": ["a", "b", None]}),
        (
            "Annotated[int, Field(gt=0), 'Age.']",
            {"type": "integer", "exclusiveMinimum": 0, "description": "Age."},
        ),
        ("conlist(str, min_length=1)", {"type": "array", "items": STRING, "minItems": 1}),
        ("dict[str, str]", {"type": "object", "additionalProperties": STRING}),
        ("tuple[str, str]", {"type": "array", "items": STRING, "minItems": 2, "maxItems": 2}),
        ("datetime.datetime", {**STRING, "format": "date-time"}),
        ("Mystery", {}),
    ],
)
def test_an_annotation_becomes_its_schema(annotation, schema):
    assert only_tool(f"def f(x: {annotation})").definition.parameters["properties"]["x"] == schema


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    x (int): The x.",
        "Parameters\n----------\nx : int\n    The x.",
        ":param x: The x.\n:type x: int",
    ],
)
def test_each_docstring_style_gives_descriptions_and_types(section):
    tool = only_tool('def f(x):\n    """Do it.\n\n' + textwrap.indent(section, "    ") + '\n    """')
    assert (tool.definition.description, tool.handler) == ("Do it.", "")
    assert tool.definition.parameters["properties"] == {"x": {"type": "integer", "description": "The x."}}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + WEATHER.replace("\n", "\r\n"),
        WEATHER.replace("def", "\x1b[32mdef\x1b[0m"),
        textwrap.indent(WEATHER, "    "),
        WEATHER.replace(" ", "\u00a0"),
        WEATHER.replace('"', "”"),
        ">>> " + WEATHER.replace("\n", "\n... ") + "\n>>> weather('a')\n'a 4'",
        f"It's this:\n```py\n{WEATHER}```\nDone.",
    ],
)
def test_source_reads_the_same_however_it_was_pasted(text):
    assert only_tool(text) == only_tool(WEATHER)


def test_trailing_spaces_do_not_change_the_definition():
    assert only_tool(WEATHER.replace("\n", " \n")).definition == only_tool(WEATHER).definition


def test_a_description_is_unwrapped_and_a_handler_keeps_its_comments():
    tool = only_tool(WEATHER)
    assert tool.definition.parameters["properties"]["city"]["description"] == "The city, by name."
    assert "# one more" in tool.handler


def test_models_enums_and_helpers_come_along():
    tool = only_tool(SHOP)
    line = tool.definition.parameters["$defs"]["Line"]
    assert (list(line["properties"]), line["required"]) == (["count", "Size", "extras"], ["Size"])
    assert line["properties"]["extras"] == {"type": "array", "items": {"$ref": "#/$defs/Line"}, "maxItems": 3}
    assert make_strict(tool.definition.parameters).remaining == []
    assert "def cost" in tool.handler
    assert "requests" not in tool.handler


@pytest.mark.parametrize(("head", "cause"), [("import requests", "needs requests"), ("", "uses requests")])
def test_code_that_cannot_run_is_left_out_with_the_reason(head, cause):
    pasted = read_paste(f"{head}\ndef f(url: str):\n    return requests.get(url)")
    assert pasted.tools[0].handler == ""
    assert cause in str(pasted.notes[0])


def test_classes_alone_give_the_outermost_one():
    tool = only_tool(
        "class A(TypedDict, total=False):\n  x: str\n  y: Required[str]\n"
        "@dataclass\nclass B:\n  'Bee.'\n  a: A\n  n: ClassVar[int] = 1\n"
        "  tags: list[str] = field(default_factory=list)"
    ).definition
    assert (tool.name, tool.description, list(tool.parameters["properties"])) == ("B", "Bee.", ["a", "tags"])
    assert (tool.parameters["required"], tool.parameters["$defs"]["A"]["required"]) == (["a"], ["y"])


def test_an_enum_alone_becomes_a_field():
    tool = only_tool("class Unit(StrEnum):\n  C = auto()\n  F = auto()")
    assert tool.definition.parameters["properties"] == {"unit": {**STRING, "enum": ["c", "f"]}}


def test_nothing_is_executed(tmp_path):
    write = f"open({str(tmp_path / 'mark')!r}, 'w')"
    assert only_tool(f"{write}\n@{write}\ndef f(x: {write} = {write}): ...").definition.name == "f"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "source",
    [
        "def f(x: " + "int | " * 20_000 + "str): ...",
        "A0 = int\n" + "".join(f"A{n + 1} = tuple[A{n}, A{n}]\n" for n in range(60)) + "def f(x: A60): ...",
        "A0 = int\n" + "".join(f"A{n + 1} = tuple[A{n}, str]\n" for n in range(60)) + "def f(x: A60): ...",
        "class A(B): x: int\nclass B(A): y: int",
    ],
    ids=["long", "doubling", "repeating", "circular"],
)
def test_source_that_expands_without_end_is_refused(source):
    with pytest.raises(InputError, match="too deeply"):
        read_paste(source)
