"""List prices, from the data that ships with genai-prices. Nothing is fetched."""

from urllib.parse import urlsplit

from playground.core.wire.reply import Usage

# APIYI resells OpenAI's models and publishes no data of its own, so OpenAI's list price stands in.
_SELLERS = {"api.apiyi.com": "openai", ".openai.azure.com": "azure", ".services.ai.azure.com": "azure"}


def cost_of(usage: Usage, model: str, base_url: str) -> float | None:
    """In US dollars, or None where the price is not known. The first call takes most of a second."""
    parts = urlsplit(base_url)
    if parts.scheme != "https":
        return None
    import genai_prices

    host = parts.hostname or ""
    seller = next((name for suffix, name in _SELLERS.items() if host.endswith(suffix)), None)
    cached = min(usage.cached, usage.input)
    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_write, usage.input - cached),
    )
    try:
        if seller:
            return float(genai_prices.calc_price(tokens, model, provider_id=seller).total_price)
        return float(genai_prices.calc_price(tokens, model, provider_api_url=base_url).total_price)
    except LookupError:
        return None


def price_per_million(model: str, base_url: str) -> tuple[float, float] | None:
    """Input and output, at the rate for short prompts."""
    sent, received = (cost_of(usage, model, base_url) for usage in (Usage(input=1000), Usage(output=1000)))
    return None if sent is None or received is None else (sent * 1000, received * 1000)
