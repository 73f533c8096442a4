"""Variants as columns: what sets them apart, going on from one, and comparing their calls."""

from dataclasses import replace

import pytest

from playground.core.loop.columns import alone, column_setups, going_on_from, what_differs
from playground.core.loop.comparison import Difference, differences
from playground.core.loop.setup import Setup, Tool, Variant
from playground.core.loop.variants import changes_between, values_in, variant_from, varied
from playground.core.phrases import InputError
from playground.core.wire.conversation import Call

CITY = '{"type": "object", "properties": {"city": {"type": "string", "description": "A city"}}}'
CHANGES = [
    {"provider": "7", "model": "large"},
    {"endpoint": "chat"},
    {"effort": ""},
    {"temperature": "0.2", "instructions": "Be terse."},
    {"strict": "omit"},
    {"strict.weather": "off"},
    {"tool.time": "off", "tool.spare": "on"},
    {"tool.spare": "on", "description.spare": "Now in use"},
    {"description.weather.city": "A town", "tool_choice": "time"},
]


def a_setup(**changed):
    tools = [
        Tool("w", "weather", parameters=CITY),
        Tool("t", "time", strict="off"),
        Tool("s", "spare", enabled=False),
        Tool("old", "weather", enabled=False),
    ]
    return replace(
        Setup("simulator", "small", instructions="Be kind.", tools=tools, effort="high"), **changed
    )


@pytest.mark.parametrize("changes", CHANGES)
def test_the_changes_between_two_setups_make_each_of_the_other(changes):
    setup = a_setup()
    other = varied(setup, variant_from(changes))
    assert values_in(other) != values_in(setup)
    for start, end in ((setup, other), (other, setup)):
        assert values_in(varied(start, Variant(changes=changes_between(start, end)))) == values_in(end)


def test_a_variant_switches_tools_by_name_and_leaves_a_spare_copy_off():
    changed = varied(a_setup(), variant_from({"tool.weather": True, "tool.time": False, "tool.spare": "on"}))
    assert [tool.key for tool in changed.tools if tool.enabled] == ["w", "s"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tool.gone": "off"}, "no tool or parameter gone"),
        ({"tool.time": "maybe"}, "must be one of: on, off"),
        ({"endpoint": ""}, "must be one of"),
        ({"temperature": "0,"}, "Enter a number"),
        ({"tools": "x"}, "cannot change tools"),
        ({"tool.time": "off", "tool_choice": "time"}, "tool_choice is “time”"),
    ],
)
def test_a_column_that_cannot_be_made_is_refused_by_its_number(changes, cause):
    setup = a_setup(columns={"b": Variant(), "c": Variant(changes=changes)}, side_by_side=True)
    with pytest.raises(InputError, match=f"Column 3: .*{cause}"):
        column_setups(setup)
    assert len(column_setups(replace(setup, side_by_side=False))) == 1


def test_the_first_column_shows_its_own_value_of_whatever_the_others_change():
    columns = {
        "b": Variant("Cold", {"temperature": "0"}),
        "c": Variant(changes={"model": "large", "effort": "high"}),
    }
    assert what_differs(column_setups(a_setup(columns=columns, side_by_side=True))) == [
        Variant("", {"temperature": "", "model": "small"}),
        Variant("Cold", {"temperature": "0"}),
        Variant("", {"model": "large"}),
    ]


@pytest.mark.parametrize("changes", CHANGES)
def test_going_on_from_a_column_leaves_every_column_as_it_was(changes):
    setup = a_setup(
        columns={"b": Variant("B", changes), "c": Variant("C", {"model": "tiny"})}, side_by_side=True
    )
    ran = list(map(alone, column_setups(setup)))
    before = {one.column_key: (one.column_name, values_in(one)) for one in ran}
    for chosen in (ran[1], ran[2], ran[0]):
        setup = going_on_from(setup, chosen, ran)
        assert (setup.column_key, setup.side_by_side) == (chosen.column_key, False)
        now = column_setups(replace(setup, side_by_side=True))
        assert {one.column_key: (one.column_name, values_in(one)) for one in now} == before


def test_going_on_takes_the_model_that_ran_and_keeps_what_was_written_since():
    column = Variant(changes={"model": "large", "instructions": "Be terse."})
    setup = a_setup(columns={"b": column}, side_by_side=True)
    ran = column_setups(setup)
    edited = replace(
        setup, temperature="1", columns={"b": Variant(changes={"model": "huge", "instructions": "New"})}
    )
    chosen = going_on_from(edited, ran[1], ran)
    assert (chosen.model, chosen.temperature, chosen.instructions) == ("large", "1", "New")
    removed = going_on_from(replace(setup, columns={}), ran[1], ran)
    assert (removed.model, removed.instructions) == ("large", "Be terse.")


@pytest.mark.parametrize(
    ("own", "theirs", "differing"),
    [
        ('{"a": 1, "b": {"c": [2.0], "d": "é"}}', '{"b":{"d":"\\u00e9","c":[2]},"a":1e0}', None),
        ('{"a": 1, "b": 2}', '{"a": true, "b": 2}', ("a",)),
        ('{"a": 1}', '{"a": "1"}', ("a",)),
        ('{"a": [1, 2]}', '{"a": [2, 1]}', ("a",)),
        ('{"a": 1}', '{"a": 1, "unit": null}', ("unit",)),
        ('{"a": {}}', '{"a": []}', ("a",)),
        ('{"a": 0.10000000000000000001}', '{"a": 0.1}', ("a",)),
        ('{"a": ', '{"a": ', None),
        ('{"a": ', '{"a": 1}', ()),
    ],
)
def test_calls_are_compared_by_meaning(own, theirs, differing):
    found = differences([Call("1", "f", own)], [Call("2", "f", theirs)])
    assert found == ({} if differing is None else {0: Difference(0, differing)})


def test_each_call_has_one_counterpart_whatever_the_order():
    oslo, lima, time = Call("", "f", '{"c": "Oslo"}'), Call("", "f", '{"c": "Lima"}'), Call("", "t", "{}")
    assert differences([oslo, time, lima], [lima, oslo, time]) == {}
    assert differences([oslo, oslo, time], [oslo]) == {1: Difference(), 2: Difference()}
    assert differences([oslo], [replace(oslo, namespace="crm")]) == {0: Difference()}
