import pytest

from playground.core.schemas.advice import advise_tool, advise_tools
from playground.core.wire.conversation import ToolDefinition


def advice_for(field):
    findings = advise_tool(ToolDefinition("t", "Does it.", {"type": "object", "properties": {"x": field}}))
    return [(finding.at, finding.rule) for finding in findings]


def test_missing_descriptions_are_pointed_out():
    assert [finding.at for finding in advise_tool(ToolDefinition("t", " "))] == ["/description"]
    assert advice_for({"type": "string"}) == [("/parameters/properties/x", "field-without-description")]


@pytest.mark.parametrize(
    ("description", "is_enum"),
    [
        ("Either celsius or fahrenheit.", True),
        ("One of: low, medium, high", True),
        ("The unit, 'c' or 'f'", True),
        ("A city, e.g. 'Paris' or 'Rome'", False),
        ("One of the user's orders, or a new one", False),
        ("The city or town", False),
    ],
)
def test_only_a_closed_list_of_choices_suggests_an_enum(description, is_enum):
    assert bool(advice_for({"type": "string", "description": description})) == is_enum


def test_tools_that_say_the_same_are_pointed_out_and_siblings_are_not():
    described = {
        "get_weather": "Weather now.",
        "fetchWeather": "Looks outside.",
        "light_on": "Turn the light on.",
        "light_off": "Turn the light off.",
        "lamp": "Turn a light on",
        "usd_to_eur": None,
        "eur_to_usd": None,
    }
    findings = advise_tools([ToolDefinition(name, text) for name, text in described.items()])
    assert [finding.at for finding in findings] == ["/1", "/4"]


def test_the_number_of_tools_is_left_to_the_doctor_so_that_it_is_said_once():
    findings = advise_tools([ToolDefinition(f"tool_{n}", f"Does job {n}.") for n in range(128)])
    assert findings == []
