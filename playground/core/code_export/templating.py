"""Fill the code templates.

A line `@if a !b` keeps what follows, up to `@else` or `@end`, where a holds and b does not. `«name»` is a
slot. Slots are filled last and in one pass, so users' text is never read as part of a template.
"""

import re
from collections.abc import Collection, Mapping
from importlib import resources

_SLOT = re.compile(r"«(\w+)»")
_TEMPLATES = {
    file.name.removesuffix(".txt"): file.read_text("utf-8")
    for file in resources.files(__package__).joinpath("templates").iterdir()
}


def render(name: str, features: Collection[str], slots: Mapping[str, str]) -> str:
    return _SLOT.sub(lambda found: slots[found[1]], "".join(_chosen_lines(name, features)))


def whole_text(name: str) -> str:
    """Every branch of a template and of those that it includes."""
    return re.sub(r"@include (\S+)", lambda found: whole_text(found[1]), _TEMPLATES[name])


def _chosen_lines(name: str, features: Collection[str]) -> list[str]:
    lines: list[str] = []
    conditions: list[bool] = []
    for line in _TEMPLATES[name].splitlines(keepends=True):
        match line.split():
            case ["@if", *terms]:
                conditions.append(all((term.lstrip("!") in features) != (term[0] == "!") for term in terms))
            case ["@else"]:
                conditions[-1] = not conditions[-1]
            case ["@end"]:
                conditions.pop()
            case ["@include", other] if all(conditions):
                lines += _chosen_lines(other, features)
            case _ if all(conditions):
                lines.append(line)
    return lines
