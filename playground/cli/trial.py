"""Run a session file or a request body many times, and count how often it does what is expected."""

import asyncio
import re
from argparse import Namespace
from dataclasses import replace
from typing import Any

from playground.cli.files import for_each, print_json, read_text, say
from playground.cli.progress import progress_bar
from playground.cli.runnable import default_connection, load_job, plan_of, simulator_connection
from playground.core.jsontext import as_object
from playground.core.loop.connection import Connection
from playground.core.loop.from_request import setup_from
from playground.core.loop.history import next_request
from playground.core.loop.outbound import close_clients
from playground.core.loop.plan import Handler
from playground.core.loop.settings import number_from
from playground.core.loop.setup import Setup, Variant
from playground.core.loop.sources.base import Suggestion
from playground.core.loop.variants import MOST_VARIANTS, variant_from, varied
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.loose import parse_loose
from playground.core.session_file.reading import is_session_file, read_file
from playground.core.trials import trial
from playground.core.trials.cases import Case, ExpectedCall
from playground.core.trials.estimate import estimate
from playground.core.trials.obstacles import NoAnswer, doubts, gradable
from playground.core.trials.rates import percent
from playground.core.trials.reading import read_cases
from playground.core.trials.report import SIMULATED, Report, column_of
from playground.core.trials.tally import Tally
from playground.core.trials.trial import Budget, GradedRun, Runner
from playground.core.trials.unattended import Recording, Target, unattended
from playground.core.trials.variables import instructions_in, unfilled_in, with_variables
from playground.core.wire.conversation import Item, Message, Request

_SHOWN_LINES = 10


def option(name: str, text: str | None, kind: type, least: int, most: int) -> Any:
    try:
        return number_from(text or "", kind, least, most)
    except InputError as error:
        raise InputError(_("%(name)s: %(cause)s", name=name, cause=error.message)) from None


def target_on(connection: Connection, setup: Setup) -> Target:
    return Target(setup, plan_of(setup), connection, "simulator" if connection.simulator else "environment")


def main(options: Namespace) -> int:
    repeats = option("--repeat", options.repeat, int, 1, trial.MOST_RUNS) or 1
    concurrency = option("--concurrency", options.concurrency, int, 1, trial.MOST_CONCURRENCY)
    budget = Budget(
        option("--max-cost", options.max_cost, float, 0, trial.MOST_DOLLARS),
        option("--max-total-tokens", options.max_total_tokens, int, 1, trial.MOST_TOKENS),
    )
    least = _least_rate(options.min_pass)
    variants = [Variant(), *map(_variant, options.variant)]
    if len(variants) > MOST_VARIANTS:
        raise InputError(_("A trial can have at most %(limit)s variants.", limit=MOST_VARIANTS))

    def handle(name: str, text: str) -> int:
        setup, body, cases = _load(text, options, variants)
        cases = with_variables(cases, setup, variants)
        targets = [_target(setup, body, variant, options.allow_network) for variant in variants]
        cases = _gradable(cases, targets, options.calls_only)
        runner = Runner(targets, cases, repeats, concurrency or trial.DEFAULT_CONCURRENCY, budget)
        report = Report(name, cases, list(map(column_of, variants, targets)), repeats)
        _announce(runner, report)
        finished = asyncio.run(_run(runner, report))
        if options.json:
            print_json(report.as_json())
        else:
            _print(report)
        if not finished:
            say(
                f"fc-playground: stopped at the spending limit, after {len(report.outcomes)} runs.",
                error=True,
            )
        return 0 if _all_reach(report, least) and finished else 1

    return for_each(options.files, options.json, handle)


def _least_rate(text: str | None) -> float:
    if text and text.strip().endswith("%"):
        return float(option("--min-pass", text.strip()[:-1] or "?", float, 0, 100)) / 100
    return option("--min-pass", text, float, 0, 1) or 0


def _variant(text: str) -> Variant:
    """A JSON object, or key=value pairs between commas."""
    try:
        if text.lstrip().startswith("{"):
            return variant_from(as_object(parse_loose(text)))
        pairs = [pair.partition("=") for pair in re.split(r",\s*(?=[\w.-]+=)", text)]
        if not all(sign for _key, sign, _value in pairs):
            raise InputError(_("Write it as key=value, such as strict=off."))
        fields = {key.strip(): value for key, _sign, value in pairs}
        if len(fields) < len(pairs):
            raise InputError(_("A key is given twice. Use one --variant for each variant."))
        return variant_from(fields)
    except InputError as error:
        raise InputError(_("%(name)s: %(cause)s", name="--variant", cause=error.message)) from None


def _load(text: str, options: Namespace, variants: list[Variant]) -> tuple[Setup, Request | None, list[Case]]:
    """The setup, the request if the file is one, and the cases."""
    connection, session = default_connection(), is_session_file(text)
    # With a file of cases, no message of its own is needed.
    plan, origin, turns = load_job(text, connection, "-" if options.cases and session else None)
    items = next_request(replace(plan, chained=False), turns, origin).items
    setup = read_file(text).setup if session else setup_from(plan.request, origin.endpoint)
    setup.model = plan.request.model or ""
    for tool in setup.tools:
        tool.unreviewed = False
    expected = () if options.expect_no_call else tuple(map(ExpectedCall, options.expect_call)) or None
    cases = [Case(items)]
    if options.cases:
        try:
            cases = read_cases(read_text(options.cases), instructions_in(setup, variants))
        except InputError as error:
            raise InputError(_("%(name)s: %(cause)s", name=options.cases, cause=error.message)) from None
        if not session:
            cases = [case.after(_before_the_message(items)) for case in cases]
    cases = [replace(case, calls=expected) if case.calls is None else case for case in cases]
    return setup, None if session else plan.request, cases


def _before_the_message(items: tuple[Item, ...]) -> tuple[Item, ...]:
    last = items[-1]
    return items[:-1] if isinstance(last, Message) and last.role == "user" else items


def _gradable(cases: list[Case], targets: list[Target], calls_only: bool) -> list[Case]:
    try:
        return gradable(cases, [target.plan for target in targets], calls_only)
    except NoAnswer as error:
        raise InputError(
            _("%(cause)s To grade its calls only, add --calls-only.", cause=error.message)
        ) from None


def _target(setup: Setup, body: Request | None, variant: Variant, network: bool) -> Target:
    connection = default_connection()
    provider = variant.changes.get("provider")
    if provider == "simulator":
        connection = simulator_connection()
    elif provider and (provider != "environment" or connection.simulator):
        raise InputError(_("A variant's provider must be simulator, or environment if one is set there."))
    target = target_on(connection, unattended(varied(setup, variant), network))
    if body is None:
        return target
    # A request body has no result sources, and says for itself whether it is stored.
    plan = replace(
        target.plan,
        request=replace(target.plan.request, store=body.store),
        handlers=dict.fromkeys(target.plan.handlers, Handler(Suggestion())),
    )
    return replace(target, plan=plan)


def _announce(runner: Runner, report: Report) -> None:
    doubted = doubts(runner.cases, [target.plan for target in runner.targets])
    for note in (*report.notes, *doubted, *unfilled_in(runner.cases, runner.targets)):
        say(f"fc-playground: {note}", error=True)
    guess = estimate(runner)
    if guess.unpriced and runner.budget.most_dollars is not None:
        models = ", ".join(guess.unpriced)
        say(f"fc-playground: --max-cost cannot count {models}. Use --max-total-tokens.", error=True)
    cost = f"no price known for {', '.join(guess.unpriced)}" if guess.unpriced else f"${guess.dollars:.2f}"
    say(
        f"{guess.runs:,} runs: about {guess.requests:,} requests and {guess.tokens:,} tokens ({cost}).",
        error=True,
    )


async def _run(runner: Runner, report: Report) -> bool:
    with progress_bar(runner.total) as step:

        def heard(outcome: GradedRun, _recording: Recording) -> None:
            report.outcomes.append(outcome)
            step()

        try:
            return await runner.run(heard)
        finally:
            await close_clients()


def _all_reach(report: Report, least: float) -> bool:
    misses = {total.number: miss for total in report.totals if (miss := _miss(total.tally, least))}
    for number, miss in misses.items():
        say(f"fc-playground: variant {number} {miss}.", error=True)
    return not misses


def _miss(tally: Tally, least: float) -> str | None:
    if tally.bounds and not 0 < least <= tally.bounds[0]:
        return "has no pass rate"
    if not tally.graded:
        return "has no graded run"
    if tally.rate and tally.rate.value < least:
        return f"passed {percent(tally.rate.value)}, below {percent(least)}"
    # Else one lucky run among 99 provider errors would let a build through.
    if least and tally.graded * 2 < tally.runs:
        return f"has only {tally.graded} of {tally.runs} runs graded"
    return None


def _print(report: Report) -> None:
    for total in report.totals:
        tally, rate = total.tally, total.tally.rate
        say(f"\n{total.number}. {total.column.name} ({total.column.model}, {total.column.endpoint})")
        counts = f"{tally.passed} passed, {tally.failed} failed, {tally.errors} provider errors"
        lines = [counts + (f", {tally.undecided} undecided" if tally.undecided else "")]
        if rate:
            lines.append(f"{percent(rate.value)} (95% interval {percent(rate.low)} to {percent(rate.high)})")
        lines += [str(remark) for remark in (tally.why_no_rate, total.comparison) if remark]
        failures = {each.case: each.grade.reason for each in tally.outcomes if each.grade.verdict == "failed"}
        lines += [f"Case {case + 1}: {failures[case]}" for case in sorted(failures)[:_SHOWN_LINES]]
        if len(failures) > _SHOWN_LINES:
            lines.append(f"{len(failures) - _SHOWN_LINES} more cases had failures; --json lists all.")
        lines += [f"{count} × {reason}" for reason, count in tally.troubles[:_SHOWN_LINES]]
        say("\n".join(f"   {line}" for line in lines))
    if report.simulated:
        say(f"\n{SIMULATED}")
