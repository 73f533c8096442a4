import threading

import pytest

from playground.core.grammars import matching
from playground.core.grammars.matching import fault_in, input_fitting
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import MockSetup
from playground.core.loop.verdicts import judge_call
from playground.core.phrases import InputError
from playground.core.wire.conversation import Call, Request, ToolDefinition
from tests.core.loop.driving import Conversation, simulator


def lark(*lines):
    return {"type": "grammar", "syntax": "lark", "definition": "\n".join(lines)}


def regex(pattern):
    return {"type": "grammar", "syntax": "regex", "definition": pattern}


SUMS = lark('start: term (" + " term)*', 'term: INT | "(" start ")"', "%import common.INT")
QUERY = lark('start: "SELECT" NAME ("," NAME)*', "NAME: /[a-z]+/", "%import common.WS", "%ignore WS")
LINES = lark('start: "begin" LF line+ "end"', 'line: "+" /.*/ LF', "%import common.LF")
DATE = regex(r"^(?P<month>May|June) \d{1,2}$")
CHAIN = lark("start: T0", *(f'T{n}: "a" T{n + 1}' for n in range(10_000)), 'T10000: "a"')


@pytest.mark.parametrize(
    ("grammar", "text", "fault"),
    [
        (SUMS, "1 + (2 + 3)", None),
        (SUMS, "1 + (2", "The input ends before the grammar does."),
        (SUMS, "1 - 2", 'Line 1, column 3: "- 2" cannot stand here.'),
        (QUERY, " SELECT a,\n b\n", None),
        (LINES, "begin\n" + "+a line\n" * 3000 + "end", None),
        (LINES, "begin\n+a\n-b\nend", 'Line 3, column 1: "-b\\nend" cannot stand here.'),
        (DATE, "May 12", None),
        (regex("a/b"), "a/bc", 'Line 1, column 4: "c" cannot stand here.'),
        (regex("東京|大阪"), "東都", 'Line 1, column 2: "都" cannot stand here.'),
        (regex("a*"), "", None),
        (regex("(a+)+b"), "a" * 500, "The input ends before the grammar does."),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_whole_input_must_fit(grammar, text, fault):
    found = fault_in(text, grammar)
    assert (found and found.english) == fault


@pytest.mark.parametrize("grammar", [SUMS, QUERY, LINES, DATE, regex('"[^"]*"'), regex("東京|大阪")])
def test_an_example_fits_and_is_always_the_same(grammar):
    example = input_fitting(grammar, "???")
    assert (fault_in(example, grammar), input_fitting(grammar)) == (None, example)


@pytest.mark.parametrize(
    "grammar", [lark("start: x"), regex("a?" * 90_000), CHAIN], ids=["broken", "slow", "deep"]
)
def test_a_grammar_that_the_engine_fails_on_harms_no_other(grammar, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(matching, "LONGEST_WAIT_SECONDS", 0.5)
        with pytest.raises(InputError):
            fault_in("a", grammar)
    assert fault_in("1", SUMS) is None


def verdict(grammar, text):
    tool = ToolDefinition("t", kind="custom", format=grammar)
    return judge_call(Call("c", "t", text, "custom"), Request(tools=(tool,)))


def test_a_call_is_executed_unless_it_is_known_not_to_fit():
    fitting, wrong, unknown = verdict(SUMS, "1"), verdict(SUMS, "x"), verdict(lark("start: x"), "x")
    assert (fitting.state, fitting.fits_grammar) == ("ready", True)
    assert (wrong.failed, "column 1" in wrong.result) == (True, True)
    assert (unknown.state, unknown.fits_grammar, "not checked" in unknown.caveat.english) == (
        "ready",
        False,
        True,
    )
    assert (verdict({"type": "text"}, "x").fits_grammar, verdict(None, "x").caveat) == (False, None)


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
@pytest.mark.parametrize(
    ("message", "expected"), [('Work out "4 + 4"', "4 + 4"), ("Work something out", None)]
)
async def test_the_simulator_writes_input_that_fits(endpoint, message, expected):
    tool = Tool(
        name="work_out",
        kind="custom",
        grammar_syntax="lark",
        grammar=SUMS["definition"],
        source=MockSetup("8"),
    )
    conversation = Conversation(
        simulator(), Setup(model="m", endpoint=endpoint, tools=[tool], choice="required")
    )
    assert await conversation.say(message) == "complete"
    [record] = conversation.rounds[0].calls
    assert (record.fits_grammar, record.call.arguments) == (True, expected or input_fitting(SUMS))


async def test_the_event_loop_never_waits_for_the_engine(monkeypatch):
    threads, exchange = [], matching._Engine._exchange

    def noted(engine, question):
        threads.append(threading.current_thread())
        return exchange(engine, question)

    monkeypatch.setattr(matching._Engine, "_exchange", noted)
    # So that the loop's own check cannot live off the Simulator's.
    monkeypatch.setattr(
        "playground.core.simulator.deciding.input_fitting", lambda *_: fault_in("w", SUMS) and "z"
    )
    tool = Tool(name="t", kind="custom", grammar_syntax="regex", grammar="z{1,7}", source=MockSetup("8"))
    conversation = Conversation(simulator(), Setup(model="m", tools=[tool], choice="required"))
    assert await conversation.say("Go") == "complete"
    assert conversation.rounds[0].calls[0].fits_grammar
    assert len(threads) == 2
    assert threading.current_thread() not in threads
