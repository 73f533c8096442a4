"""The editor's card for a tool's result source."""

import keyword
import re
from contextlib import suppress

from django import forms
from django.http import QueryDict

from playground.apps.accounts.models import User
from playground.apps.providers.tool_secrets import bind_headers, save_for_server
from playground.apps.web import cleaned
from playground.apps.workbench.forms import Flag, Text, fill, one_of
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
    RemoteSetup,
)
from playground.core.loop.sources.base import SourceError
from playground.core.loop.sources.python import function_of, functions_in
from playground.core.phrases import InputError, Phrase, _


class _SourceForm(forms.Form):
    source = one_of("", *SOURCE_KINDS)
    # The kind that the card was drawn for, which another may have been chosen over since.
    shown = one_of("", *SOURCE_KINDS)
    allow = Flag()
    headers = Text()
    # The field that is still being typed in.
    focused = Text()


def fill_source(tool: Tool, post: QueryDict) -> None:
    form = cleaned(_SourceForm(post))
    chosen = form["source"] or tool.source.kind
    fill(tool.use(PythonSetup), post)
    fill(mock := tool.use(MockSetup), post)
    if "cases" in post:
        mock.cases = _cases(post)
    # Both have a field named http_url, so the one that is out of sight takes a prefix.
    if (form["shown"] or chosen) == "mcp":
        fill(tool.use(McpSetup), post)
        fill(tool.use(HttpSetup), post, "unseen.")
    else:
        fill(tool.use(HttpSetup), post)
    tool.use(SOURCE_KINDS[chosen])
    tool.unreviewed = tool.unreviewed and not form["allow"]


def fill_headers(user: User, tool: Tool, tools: list[Tool], post: QueryDict) -> Phrase | None:
    """Returns why they were refused. The card then stays on their source, as it alone holds their text."""
    form = cleaned(_SourceForm(post))
    chosen, url_finished = type(tool.source), form["focused"] != "http_url"
    if isinstance(source := tool.use(SOURCE_KINDS[form["shown"] or tool.source.kind]), RemoteSetup):
        try:
            if "headers" in post:
                save_for_server(user, source, tools, form["headers"], url_finished)
        except InputError as error:
            return error.message
        if url_finished:
            bind_headers(user, source)
    tool.use(chosen)
    return None


def start_source(tool: Tool, post: QueryDict) -> None:
    """A source that was just chosen starts with an example, and asks first if it has effects."""
    match source := tool.source:
        case MockSetup(cases=[], result="") if "mock" not in post:
            echoed = (f'"{name}": {{{{{name}}}}}' for name in argument_names(tool))
            source.result = "{" + ", ".join([*echoed, '"result": "ok"']) + "}"
        case PythonSetup(code="") if "code" not in post:
            name = tool.name.strip() if _is_identifier(tool.name.strip()) else "handle"
            source.code = f'def {name}({", ".join(argument_names(tool))}):\n    return {{"result": "ok"}}\n'
    has_effects = isinstance(source, McpSetup) or (isinstance(source, HttpSetup) and source.method != "GET")
    # Only a form that was drawn for a source with effects can turn the asking off.
    if has_effects and post.get("effects_shown") != source.kind:
        tool.confirm = True


def function_choices(tool: Tool) -> dict[str, bool]:
    """The functions of the tool's Python code, each with whether it is the one that answers."""
    choices: dict[str, bool] = {}
    if isinstance(source := tool.source, PythonSetup):
        with suppress(SourceError):
            choices = dict.fromkeys(functions_in(source.code), False)
            choices[function_of(source, tool).name] = True
    return choices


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
