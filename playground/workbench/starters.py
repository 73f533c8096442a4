"""Sessions to start from."""

from playground import jsontext, records
from playground.accounts.models import User
from playground.loop.setup import MockCase, Setup, Tool
from playground.providers.choices import default_choice
from playground.runs.models import Session

EXAMPLE_OUTPUT_SCHEMA = jsontext.pretty(
    {
        "type": "object",
        "properties": {"answer": {"type": "string"}},
        "required": ["answer"],
        "additionalProperties": False,
    }
)


def _weather() -> Tool:
    city = {"type": "string", "description": "The name of a city, such as Tokyo."}
    schema = {
        "type": "object",
        "properties": {"city": city},
        "required": ["city"],
        "additionalProperties": False,
    }
    return Tool(
        name="get_weather",
        description="Get the current weather in a city.",
        parameters=jsontext.pretty(schema),
        source="mock",
        mock='{"city": "{{city}}", "temperature_c": 18, "conditions": "cloudy"}',
        cases=[MockCase("city", "Tokyo", '{"city": "Tokyo", "temperature_c": 21, "conditions": "sunny"}')],
    )


def create_session(user: User, starter: str) -> Session:
    provider = default_choice(user)
    setup = Setup(provider=provider.key, model=provider.default_model)
    message = ""
    if starter == "weather":
        setup.tools, message = [_weather()], "What's the weather in Tokyo and Paris?"
    return user.sessions.create(setup_json=records.dump(setup), message=message)
