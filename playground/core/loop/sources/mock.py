"""A canned result, with other results for particular arguments."""

from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError, as_text
from playground.core.loop.source_setups import (
    MockSetup,
)
from playground.core.loop.sources.base import SourceError
from playground.core.loop.sources.template import JsonTemplate, Template, check_argument, look_up
from playground.core.phrases import InputError, _
from playground.core.wire.content import Content, with_files


class Mock:
    kind = "mock"
    has_effects = False

    def __init__(self, setup: MockSetup, schema: Json | None) -> None:
        template = JsonTemplate if setup.format == "json" else Template
        self.files, is_blank = setup.files, not setup.result.strip()
        if setup.format == "json" and is_blank and not self.files:
            raise SourceError("mock", _("Write the result that the mock returns."))
        try:
            self.default: Template = (
                Template("", None) if is_blank and self.files else template(setup.result, schema)
            )
        except InputError as error:
            raise SourceError("mock", error.message) from None
        self.cases: list[tuple[str, str, Template]] = []
        for number, case in enumerate(setup.cases, 1):
            if not (case.equals + case.result).strip():
                continue
            try:
                check_argument(case.argument.strip(), schema)
                self.cases.append((case.argument.strip(), case.equals.strip(), template(case.result, schema)))
            except InputError as error:
                message = _("Case %(number)s: %(cause)s", number=number, cause=error.message)
                raise SourceError("cases", message) from None

    async def answer(self, arguments: Any) -> Content:
        for path, expected, template in self.cases:
            if _matches(look_up(arguments, path), expected):
                return template.fill(arguments)
        return with_files(self.default.fill(arguments), self.files)


def _matches(value: Any, expected: str) -> bool:
    """Text is compared without case; 2 equals 2.0, and "Tokyo" may be typed with its quotes."""
    if as_text(value).strip().casefold() == expected.casefold():
        return True
    try:
        typed = jsontext.parse(expected)
    except JsonError:
        return False
    return bool(typed == value) and isinstance(typed, bool) == isinstance(value, bool)
