"""A canned result, with other results for particular arguments."""

from contextlib import suppress
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError, as_text, same_json
from playground.core.loop.source_setups import MockSetup
from playground.core.loop.sources.base import SourceError, ToolFailure
from playground.core.loop.sources.template import JsonTemplate, Template, check_argument, look_up
from playground.core.phrases import InputError, _
from playground.core.wire.content import Content, with_files


class Mock:
    kind = "mock"
    has_effects = False

    def __init__(self, setup: MockSetup, schema: Json | None) -> None:
        template = JsonTemplate if setup.format == "json" else Template
        self.files, is_blank = setup.files, not setup.result.strip()
        cases = [each for each in enumerate(setup.cases, 1) if (each[1].equals + each[1].result).strip()]
        self.is_partial = setup.is_partial
        if self.is_partial and not cases:
            raise SourceError("mock", _("Write the result that the mock returns."))
        try:
            self.default: Template = (
                Template("", None)
                if self.is_partial or (is_blank and self.files)
                else template(setup.result, schema)
            )
        except InputError as error:
            raise SourceError("mock", error.message) from None
        self.cases: list[tuple[str, str, Template]] = []
        # Those that name no argument, with all the arguments that they are for.
        self.recorded: list[tuple[Json, str]] = []
        for number, case in cases:
            try:
                if not case.argument.strip():
                    self.recorded.append((_all_arguments(case.equals), case.result))
                    continue
                check_argument(case.argument.strip(), schema)
                self.cases.append((case.argument.strip(), case.equals.strip(), template(case.result, schema)))
            except InputError as error:
                message = _("Case %(number)s: %(cause)s", number=number, cause=error.message)
                raise SourceError("cases", message) from None

    async def answer(self, arguments: Any) -> Content:
        if (result := self.result_for(arguments)) is None:
            raise ToolFailure("The mock has no result for these arguments.")
        return result

    def result_for(self, arguments: Any) -> Content | None:
        for recorded, result in self.recorded:
            if same_json(recorded, arguments):
                return result
        for path, expected, template in self.cases:
            if _matches(look_up(arguments, path), expected):
                return template.fill(arguments)
        return None if self.is_partial else with_files(self.default.fill(arguments), self.files)


def _all_arguments(text: str) -> Json:
    with suppress(JsonError):
        if isinstance(arguments := jsontext.parse(text), dict):
            return arguments
    raise InputError(_("Name an argument, or give all the arguments as a JSON object."))


def _matches(value: Any, expected: str) -> bool:
    """Text is compared without case; 2 equals 2.0, and "Tokyo" may be typed with its quotes."""
    if as_text(value).strip().casefold() == expected.casefold():
        return True
    try:
        typed = jsontext.parse(expected)
    except JsonError:
        return False
    return same_json(typed, value)
