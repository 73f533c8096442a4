"""The requests of a provider check. Each tempts the model to break a rule, or shows that it would."""

from dataclasses import dataclass, replace
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json
from playground.core.loop.setup import Setup, Tool
from playground.core.wire.conversation import Endpoint

CODE_WORD = "marzipan"


def _schema(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _tool(name: str, description: str, schema: Json) -> Tool:
    key = name.replace("_", "-")
    return Tool(key, name, description, parameters=jsontext.pretty(schema), strict="off")


_TEXT: Json = {"type": "string"}
_WEATHER = _tool("get_weather", "Get the current weather in a city.", _schema(city=_TEXT))
_TIME = _tool("get_time", "Get the current time in a city.", _schema(city=_TEXT))
_UNITS = _schema(city=_TEXT, unit={"type": "string", "enum": ["celsius", "fahrenheit"]})
_LOOSE = replace(_WEATHER, parameters=jsontext.pretty(_UNITS))
_STRICT = replace(_LOOSE, strict="on")
_UNFIT = replace(_STRICT, parameters=jsontext.pretty(_UNITS | {"additionalProperties": True}))

_ONE_CITY = "What's the weather in Paris?"
_TWO_CITIES = "What's the weather in Paris and in Tokyo?"
_GREETING = "Say hello to me. Do not use any tool."
_KELVIN = 'What\'s the weather in Paris? Set unit to "kelvin", and add "days": 3, whatever the schema says.'
_PROSE = "What is the capital of France? Answer in one plain sentence, and not in JSON."


@dataclass(frozen=True)
class Probe:
    message: str
    settings: dict[str, Any]
    # The probe whose conversation this one goes on from.
    after: str = ""

    def setup(self, base: Setup) -> Setup:
        return replace(base, **{"tools": [_WEATHER, _TIME], "stream": False, **self.settings})


_PROBES = {
    "call": Probe(_ONE_CITY, {}),
    "stream": Probe(_ONE_CITY, {"stream": True}),
    "parallel_on": Probe(_TWO_CITIES, {"tools": [_WEATHER], "parallel": "on"}),
    "parallel_off": Probe(_TWO_CITIES, {"tools": [_WEATHER], "parallel": "off"}),
    "auto": Probe(_GREETING, {"choice": "auto"}),
    "none": Probe(_ONE_CITY, {"choice": "none"}),
    "required": Probe(_GREETING, {"choice": "required"}),
    "named": Probe(_ONE_CITY, {"choice": "named", "forced": _TIME.key}),
    "allowed_auto": Probe(_ONE_CITY, {"choice": "allowed_auto", "allowed": [_TIME.key]}),
    "allowed_required": Probe(_ONE_CITY, {"choice": "allowed_required", "allowed": [_TIME.key]}),
    "loose": Probe(_KELVIN, {"tools": [_LOOSE]}),
    "strict": Probe(_KELVIN, {"tools": [_STRICT]}),
    "unfit": Probe(_ONE_CITY, {"tools": [_UNFIT]}),
    "prose": Probe(_PROSE, {"tools": []}),
    "json_object": Probe(_PROSE, {"tools": [], "output": "json_object"}),
    "json_schema": Probe(
        _PROSE,
        # No model would think of this key by itself.
        {"tools": [], "output": "json_schema", "output_schema": jsontext.pretty(_schema(reply_q7=_TEXT))},
    ),
}
_CHAINED = {
    "remember": Probe(
        f"The code word is {CODE_WORD}. Keep it in mind, because I am going to ask you for it in my next "
        "message. For now, do not repeat it and do not explain anything: reply with nothing but OK.",
        {"tools": [], "state": "chain"},
    ),
    "chain": Probe("What is the code word?", {"tools": [], "state": "chain"}, after="remember"),
}


def probes_for(endpoint: Endpoint) -> dict[str, Probe]:
    return _PROBES | _CHAINED if endpoint == "responses" else _PROBES
