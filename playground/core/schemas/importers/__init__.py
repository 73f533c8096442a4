"""The one paste box: tools from whatever form they were written in. Nothing pasted is ever executed."""

import re
from dataclasses import replace

from playground.core.jsontext import JsonError
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.importers.loose import read_value_at, read_values, starts_like_data
from playground.core.schemas.importers.pasted import MOST_TOOLS, ImportedTool, Pasted
from playground.core.schemas.importers.shapes import holds_tools, read_data
from playground.core.schemas.importers.text import CodeBlock, checked, fenced_blocks, unwrapped
from playground.core.schemas.tree import unused_name

__all__ = ["ImportedTool", "Pasted", "read_paste"]

MOST_NOTES = 500

_PYTHON = re.compile(
    r"^[^\S\n]*+(?:(?:async\s)?def\s\w+\s?[(\[]|class\s\w+\s?[(:]|from\s[\w.]+\simport\s)", re.MULTILINE
)
_TOOLS_IN_CODE = re.compile(
    r"""\b(?:tools|functions)["']?\s?(?::[^=\n{"']{1,100}=|[:=])\s*+(?=\[\s*+[{/#])"""
)
_DATA_AFTER_PROSE = re.compile(r"\A(?:[^\n{}\[\]\"]*+\n)*+[^\n{}\[\]\"=(]*+(?=[{\[])")
_READABLE = ("json", "jsonc", "json5", "python", "py", "javascript", "js", "typescript", "ts")


def read_paste(text: str) -> Pasted:
    """Raises InputError, with the line where there is one."""
    text = unwrapped(checked(text))
    blocks = fenced_blocks(text)
    try:
        pasted = _read_code(text, search=not blocks)
    except InputError:
        if not blocks:
            raise
        pasted = _read_blocks(blocks)
    return _tidied(pasted)


def _read_code(text: str, search: bool = True) -> Pasted:
    """With `search`, data is also looked for amid prose or code in another language."""
    try:
        values = read_values(text)
    except JsonError as error:
        not_data = error
    else:
        return read_data(values)
    is_python = bool(_PYTHON.search(text))
    if not is_python and text.lstrip().startswith(("{", "[")):
        # Python would join two strings that only lack a comma.
        raise not_data
    # Imported here because the docstring parser is slow to load.
    from playground.core.schemas.importers.python import parse_python, read_python

    try:
        module = parse_python(text)
    except InputError:
        if is_python:
            raise
    else:
        if pasted := read_python(module):
            return pasted
    if search and (pasted := _search(text)):
        return pasted
    if starts_like_data(text) and not is_python:
        raise not_data
    raise InputError(
        _("Found no tool, JSON schema, example value, or Python function or class in this text.")
    )


def _search(text: str) -> Pasted | None:
    if found := _TOOLS_IN_CODE.search(text):
        tools = {"tools": read_value_at(text, found.end())}
        if holds_tools(tools):
            return read_data([tools])
    if (found := _DATA_AFTER_PROSE.match(text)) and found[0].rstrip(" ").endswith((":", "\n")):
        end = max(text.rfind("}"), text.rfind("]")) + 1
        return read_data(read_values(re.sub(r"[^\n]", " ", found[0]) + text[found.end() : end or None]))
    return None


def _read_blocks(blocks: list[CodeBlock]) -> Pasted:
    python = [block for block in blocks if _PYTHON.search(block.text)]
    if len(python) > 1:
        # One block may use the classes of another.
        joined = ""
        for block in python:
            joined += block.text[joined.count("\n") :] + "\n"
        blocks = [CodeBlock("python", joined), *(block for block in blocks if block not in python)]
    found: list[Pasted] = []
    errors: list[tuple[bool, InputError]] = []
    for block in blocks:
        try:
            found.append(_read_code(block.text))
        except InputError as error:
            errors.append((block.language in _READABLE or starts_like_data(block.text), error))
    if not found:
        raise max(errors, key=lambda pair: pair[0])[1]
    # Beside a definition, an example shows a call or a result.
    found = [pasted for pasted in found if not pasted.inferred] or found
    notes = [note for pasted in found for note in pasted.notes]
    notes += [
        _("A code block was skipped. %(cause)s", cause=error.message) for matters, error in errors if matters
    ]
    return replace(found[0], tools=[tool for pasted in found for tool in pasted.tools], notes=notes)


def _tidied(pasted: Pasted) -> Pasted:
    if len(pasted.tools) > MOST_TOOLS:
        raise InputError(_("There are more than %(most)s tools in this text.", most=MOST_TOOLS))
    notes: list[Phrase] = list({repr(note): note for note in pasted.notes}.values())
    tools: dict[str, ImportedTool] = {}
    for tool in pasted.tools:
        name = tool.definition.full_name
        if tools.get(name) == tool:
            continue
        if name in tools:
            near = (each.definition for each in tools.values())
            new = unused_name(
                tool.definition.name,
                {each.name for each in near if each.namespace == tool.definition.namespace},
            )
            notes.append(_("Two tools were named %(name)s, so one is now %(new)s.", name=name, new=new))
            tool = replace(tool, definition=replace(tool.definition, name=new))
        tools[tool.definition.full_name] = tool
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [_("There are %(count)s more notes like these.", count=len(notes) - MOST_NOTES)]
    return replace(pasted, tools=list(tools.values()), notes=notes)
