"""Each declared setting is tried, so a new one needs no test of its own."""

import json
from dataclasses import replace

import pytest

from playground.core.loop.from_request import setup_from
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.settings import settings_of
from playground.core.loop.setup import Setup
from playground.core.loop.variants import variant_from, varied
from playground.core.phrases import InputError
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import read_request, write_request

direct = pytest.mark.parametrize(
    ("name", "endpoint"),
    [(name, endpoint) for name, each in settings_of(Setup).items() if each.direct for endpoint in each.api],
)


def example(name):
    setting = settings_of(Setup)[name]
    return str(setting.range[1]) if setting.range else list(setting.choices)[-1]


def body_of(setup):
    return write_request(make_plan(setup).request, Origin(setup.endpoint)).body


@direct
def test_a_setting_is_sent_at_its_path_and_read_back(name, endpoint):
    setting, setup = settings_of(Setup)[name], Setup(model="m", endpoint=endpoint)
    assert not setting.is_in(body_of(setup))
    setup = replace(setup, **{name: example(name)})
    assert body_of(setup).items() >= setting.at(endpoint, setting.read(example(name))).items()
    read_back = setup_from(read_request(body_of(setup), Origin(endpoint)), endpoint)
    assert replace(read_back, token_cap_key="") == setup


@direct
def test_the_extra_body_may_hold_a_setting_only_while_it_is_not_set(name, endpoint):
    setting = settings_of(Setup)[name]
    extra = setting.at(endpoint, setting.read(example(name)))
    setup = Setup(model="m", endpoint=endpoint, extra_body=json.dumps(extra))
    assert body_of(setup).items() >= extra.items()
    with pytest.raises(SetupError, match="has its own setting"):
        make_plan(replace(setup, **{name: example(name)}))


@direct
def test_a_variant_can_change_a_setting(name, endpoint):
    setup = Setup(endpoint=endpoint)
    assert varied(setup, variant_from({name: example(name)})) == replace(setup, **{name: example(name)})
    with pytest.raises(InputError, match=name):
        variant_from({name: "loud"})


def test_settings_that_share_an_object_are_all_sent():
    setup = Setup(model="m", verbosity="low", output="json_object", effort="low", reasoning_summary="auto")
    body = body_of(setup)
    assert body["text"] == {"format": {"type": "json_object"}, "verbosity": "low"}
    assert body["reasoning"] == {"effort": "low", "summary": "auto"}
    body = body_of(replace(setup, endpoint="chat"))
    assert (body["verbosity"], body["reasoning_effort"], "reasoning" in body) == ("low", "low", False)


def test_a_variant_that_would_change_nothing_on_its_endpoint_is_refused():
    with pytest.raises(InputError, match="Chat Completions has no setting reasoning_summary"):
        varied(Setup(), variant_from({"endpoint": "chat", "reasoning_summary": "auto"}))
