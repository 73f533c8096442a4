"""Let tools answer as they did before: the results in a conversation become cases of their mocks."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from copy import deepcopy

from playground.core import jsontext, limits
from playground.core.jsontext import JsonError
from playground.core.loop.blocks import Block
from playground.core.loop.comparison import meaning_of
from playground.core.loop.setup import Setup
from playground.core.loop.source_setups import AskSetup, MockCase, MockSetup
from playground.core.loop.verdicts import arguments_of
from playground.core.wire.content import TextPart, parts_of


def recorded_cases(blocks: Iterable[Block]) -> dict[str, list[MockCase]]:
    """By the tool's full name. Of two results for the same arguments, the later one counts."""
    results: dict[str, dict[Hashable, MockCase]] = defaultdict(dict)
    for call, result in (pair for block in blocks for pair in block.pairs):
        # A case holds only text, and half a result would pass for the whole.
        if call and result and all(isinstance(part, TextPart) for part in parts_of(result.output)):
            with suppress(JsonError):
                if isinstance(arguments := arguments_of(call), dict):
                    equals = jsontext.compact(dict(sorted(arguments.items())))
                    results[call.full_name][meaning_of(call)] = MockCase("", equals, result.text)
    return {name: list(cases.values())[-limits.MOST_MOCK_CASES :] for name, cases in results.items()}


def with_recorded_results(setup: Setup, blocks: Iterable[Block]) -> Setup:
    """For the tools that a person would have to answer. They are still asked about other arguments."""
    setup, cases = deepcopy(setup), recorded_cases(blocks)
    for tool in setup.tools:
        if isinstance(tool.source, AskSetup) and not tool.mock and tool.full_name in cases:
            tool.use(MockSetup).cases = cases[tool.full_name]
    return setup
