"""The editor's card for a tool's result source."""

import keyword
import re
from types import SimpleNamespace

from django.http import QueryDict

from playground.apps.web import typed
from playground.apps.workbench.editing import fill
from playground.core import limits
from playground.core.jsontext import as_object
from playground.core.loop.plan import parse_object
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import (
    SOURCE_KINDS,
    HttpSetup,
    McpSetup,
    MockCase,
    MockSetup,
    PythonSetup,
)
from playground.core.phrases import InputError, _

_POSTED = {
    "mock": {"mock": "result", "mock_format": "format"},
    "python": {"code": "code", "function": "function"},
    "http": {
        "http_url": "url",
        "http_method": "method",
        "http_body": "body",
        "http_body_format": "body_format",
    },
    "mcp": {"http_url": "url", "mcp_name": "name"},
}


def shown_values(tool: Tool) -> SimpleNamespace:
    values = {"source": tool.source.kind, "unseen_url": (tool.source_of(HttpSetup) or HttpSetup()).url}
    for kind in ("mcp", *_POSTED, tool.source.kind):
        source = tool.source_of(SOURCE_KINDS[kind]) or SOURCE_KINDS[kind]()
        values |= {name: getattr(source, field) for name, field in _POSTED.get(kind, {}).items()}
    return SimpleNamespace(**values)


def fill_source(tool: Tool, post: QueryDict) -> None:
    chosen = post.get("source", tool.source.kind)
    if chosen not in SOURCE_KINDS:
        raise InputError(
            _("%(key)s must be one of: %(values)s.", key="source", values=", ".join(SOURCE_KINDS))
        )
    addressed = "mcp" if post.get("shown", chosen) == "mcp" else "http"
    for kind, names in _POSTED.items():
        tool.use(SOURCE_KINDS[kind])
        for name, field in names.items():
            posted = (
                name if name != "http_url" or kind == addressed else "unseen_url" if kind == "http" else ""
            )
            if posted in post:
                setattr(tool.source, field, typed(post, posted))
    if "cases" in post:
        tool.use(MockSetup).cases = _cases(post)
    tool.use(SOURCE_KINDS[chosen])
    tool.unreviewed = tool.unreviewed and not post.get("allow")


def start_source(tool: Tool, post: QueryDict) -> None:
    """A source that was just chosen starts with an example, and asks first if it has effects."""
    match source := tool.source:
        case MockSetup(result="") if "mock" not in post:
            echoed = (f'"{name}": {{{{{name}}}}}' for name in argument_names(tool))
            source.result = "{" + ", ".join([*echoed, '"result": "ok"']) + "}"
        case PythonSetup(code="") if "code" not in post:
            name = tool.name.strip() if _is_identifier(tool.name.strip()) else "handle"
            source.code = f'def {name}({", ".join(argument_names(tool))}):\n    return {{"result": "ok"}}\n'
    has_effects = isinstance(source, McpSetup) or (isinstance(source, HttpSetup) and source.method != "GET")
    # Only a form that was drawn for a source with effects can turn the asking off.
    if has_effects and post.get("effects_shown") != source.kind:
        tool.confirm = True


def _is_identifier(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def argument_names(tool: Tool) -> list[str]:
    if tool.kind == "custom":
        return ["input"]
    try:
        return list(filter(_is_identifier, as_object(parse_object(tool.parameters).get("properties"))))
    except InputError:
        return []


def case_numbers(post: QueryDict) -> list[str]:
    """A case keeps its number on the page when an earlier one is removed."""
    return [found[1] for name in post if (found := re.fullmatch(r"case([0-9]{1,15})\.result", name))]


def _cases(post: QueryDict) -> list[MockCase]:
    numbers = case_numbers(post)
    if len(numbers) > limits.MOST_MOCK_CASES:
        raise InputError(_("A mock can have at most %(limit)s cases.", limit=limits.MOST_MOCK_CASES))
    cases = [MockCase() for _number in numbers]
    for number, case in zip(numbers, cases, strict=True):
        fill(case, post, f"case{number}.")
    return cases
