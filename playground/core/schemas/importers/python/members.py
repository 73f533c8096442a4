"""The parameters of a function and the fields of a class, with what their docstrings say."""

import ast
import re
from dataclasses import replace

import docstring_parser

from playground.core.jsontext import well_formed
from playground.core.schemas.importers.python.module import Function, Member, Module

LONGEST_DOCSTRING = 20_000
FIELD_CALLS = ("Field", "field", "Query", "Body", "Path", "StringConstraints", "Meta")
# Filled in by a framework, not by the model.
_INJECTED = (
    "self",
    "cls",
    "RunContext",
    "RunContextWrapper",
    "ToolContext",
    "Context",
    "ToolRuntime",
    "Depends",
)


def documentation(node: Function | ast.ClassDef) -> tuple[str, dict[str, docstring_parser.DocstringParam]]:
    """The description, and each parameter's entry, in Google, NumPy, Sphinx or Epydoc style."""
    text = "\n".join(map(str.rstrip, well_formed(ast.get_docstring(node) or "").split("\n"))).strip()
    if not text or len(text) > LONGEST_DOCSTRING:
        return text, {}
    try:
        parsed = docstring_parser.parse(text)
    except (docstring_parser.ParseError, IndexError, ValueError):
        return text, {}
    entries = {name.strip(): entry for entry in parsed.params for name in entry.arg_name.split(",")}
    return _unwrapped((parsed.description or "") if parsed.meta else text), entries


def _unwrapped(text: str) -> str:
    """Join lines that were broken only to fit the page."""
    return re.sub(r"(?<=\S)\n(?=[^\W\d])", " ", text.strip())


def _described(member: Member, entry: docstring_parser.DocstringParam | None, line: int) -> Member:
    annotation = member.annotation
    if annotation is None and entry and entry.type_name:
        annotation = ast.Constant(entry.type_name, lineno=line)
    description = _unwrapped(entry.description or "") if entry else ""
    return replace(member, annotation=annotation, description=member.description or description)


def parameters_of(module: Module, function: Function) -> list[Member]:
    arguments, entries = function.args, documentation(function)[1]
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [
        *[None] * (len(positional) - len(arguments.defaults)),
        *arguments.defaults,
        *arguments.kw_defaults,
    ]
    return [
        _described(
            Member(argument.arg, argument.annotation, default), entries.get(argument.arg), argument.lineno
        )
        for argument, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True)
        if {argument.arg, module.name_of(argument.annotation), module.name_of(default)}.isdisjoint(_INJECTED)
    ]


def fields_of(module: Module, name: str) -> list[Member]:
    fields: dict[str, Member] = {}
    for node in filter(None, map(module.classes.get, module.lineage(name))):
        module.step(len(node.body))
        entries = documentation(node)[1]
        partial = any(
            keyword.arg == "total" and not module.literal(keyword.value) for keyword in node.keywords
        )
        for statement, following in zip(node.body, [*node.body[1:], None], strict=True):
            match statement:
                case ast.AnnAssign(ast.Name(field), annotation, default) if _is_field(
                    module, field, annotation
                ):
                    wrapper = module.name_of(annotation)
                    optional = wrapper == "NotRequired" or (partial and wrapper != "Required")
                    member = Member(field, annotation, default, _attribute_docstring(following), optional)
                    fields[field] = _described(member, entries.get(field), statement.lineno)
    return list(fields.values())


def _is_field(module: Module, name: str, annotation: ast.expr) -> bool:
    is_private = name.startswith("_") or name == "model_config"
    return not is_private and module.name_of(annotation) not in ("ClassVar", "KW_ONLY")


def _attribute_docstring(statement: ast.stmt | None) -> str:
    match statement:
        case ast.Expr(ast.Constant(str(text))):
            return " ".join(well_formed(text).split())
    return ""


def field_options(module: Module, member: Member) -> dict[str, ast.expr]:
    """The keyword arguments of the member's Field(...) calls, with its default under "default"."""
    options: dict[str, ast.expr] = {}
    extras: list[ast.expr | None] = []
    match member.annotation:
        case ast.Subscript(slice=ast.Tuple(parts)) if module.name_of(member.annotation) == "Annotated":
            extras += parts[1:]
    for call in [*extras, member.default]:
        if isinstance(call, ast.Call) and module.name_of(call) in FIELD_CALLS:
            options |= dict(zip(["default"], call.args, strict=False))
            options |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        elif call is member.default and call is not None:
            options["default"] = call
    match options.get("default"):
        case ast.Constant(value) if value is ...:
            del options["default"]
    return options


def key_of(module: Module, member: Member) -> str:
    """The member's name in JSON."""
    options = field_options(module, member)
    match options.get("validation_alias", options.get("alias")):
        case ast.Constant(str(alias)):
            return well_formed(alias)
    return member.name


def default_of(module: Module, member: Member) -> ast.expr | None:
    options = field_options(module, member)
    if "default_factory" in options:
        return ast.Call(options["default_factory"], [], [])
    return options.get("default")
