import pytest

from playground.core.loop.prices import cost_of
from playground.core.wire.reply import Usage, read_usage

OPENAI = "https://api.openai.com/v1"


@pytest.mark.parametrize("names", [("prompt", "completion"), ("input", "output")])
@pytest.mark.parametrize(
    ("model", "details", "dollars"),
    [
        # $10 a million in, $1 read from the cache, $12.50 written to it, and $50 out.
        ("gpt-6-astra", {}, 1.01),
        ("gpt-6-astra", {"cache_write_tokens": 100_000}, 1.26),
        ("gpt-6-astra", {"cached_tokens": 60_000, "cache_write_tokens": 30_000}, 0.545),
        ("gpt-6-astra", {"cached_tokens": 60_000, "cache_write_tokens": 90_000}, 0.57),
        # $2 in and $8 out, with no surcharge for writing.
        ("gpt-4.1", {"cache_write_tokens": 100_000}, 0.2016),
    ],
)
def test_each_kind_of_token_is_charged_at_its_own_price(names, model, details, dollars):
    sent, received = names
    usage = {f"{sent}_tokens": 100_000, f"{received}_tokens": 200, f"{sent}_tokens_details": details}
    assert cost_of(read_usage(usage, *names), model, OPENAI) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("usage", "billed"),
    [
        (Usage(2572, 63, cache_write=2569), 0.01058775),
        (Usage(2649, 100, cached=2569, cache_write=79), 0.00256995),
    ],
)
def test_the_cost_is_what_openrouter_billed(usage, billed):
    cost = cost_of(usage, "anthropic/claude-sonnet-4.6", "https://openrouter.ai/api/v1")
    assert cost == pytest.approx(billed)


@pytest.mark.parametrize("completion", [9, 103])
def test_reasoning_is_output_whether_or_not_the_provider_counts_it_there(completion):
    usage = {
        "prompt_tokens": 32,
        "completion_tokens": completion,
        "completion_tokens_details": {"reasoning_tokens": 94},
        "total_tokens": 135,
    }
    assert read_usage(usage, "prompt", "completion") == Usage(32, 103, reasoning=94)
