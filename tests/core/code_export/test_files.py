"""An exported program sends images, files and variables as the playground does."""

import json
from dataclasses import replace

import pytest

from playground.core.loop.files import attached_part
from playground.core.loop.source_setups import HttpSetup, MockSetup
from playground.core.loop.transcript import Turn
from playground.core.loop.variables import typed_message
from tests.core.code_export.running import results_in
from tests.core.loop.driving import weather
from tests.pictures import PDF, png, url_of
from tests.standin import Answer

FILES = (attached_part(png(), "a.png"), attached_part(PDF, "a.pdf"))
both = pytest.mark.parametrize("endpoint", ["chat", "responses"])


def answered_by(source, **settings):
    setup = weather(**settings)
    return replace(setup, tools=[replace(setup.tools[0], source=source)])


@both
def test_a_mocks_files(bench, endpoint):
    bench.compare(
        answered_by(MockSetup("Map of {{city}}", "text", files=FILES), endpoint=endpoint), "Weather in Oslo?"
    )
    assert (url_of(png()) in json.dumps(bench.bodies[-1])) == (endpoint == "responses")


def test_an_http_tools_image_and_other_binary_data(bench, stand_in):
    stand_in.will(Answer([png()], headers={}), Answer([b"PK\0\0"], headers={}))
    done = bench.run(answered_by(HttpSetup(stand_in.root), endpoint="responses"), "Weather in Oslo and Rome?")
    assert done.returncode == 0, done.stderr
    image, failure = sorted(results_in(bench.bodies[-1]), key=lambda result: isinstance(result, str))
    assert image == [{"type": "input_image", "image_url": url_of(png()), "detail": "auto"}]
    assert "binary data" in json.loads(failure)["error"]
    assert "base64" not in done.stderr


def test_a_message_with_an_image_and_variables(bench):
    setup = weather(
        endpoint="responses", instructions="Be {{tone}}.", variables={"tone": "brief", "city": "Oslo"}
    )
    done = bench.run(setup, Turn((typed_message("Weather in {{city}}?", setup.variables, FILES[:1]),)))
    assert done.returncode == 0, done.stderr
    assert bench.bodies[0]["instructions"] == "Be brief."
    assert bench.bodies[0]["input"][0]["content"] == [
        {"type": "input_text", "text": "Weather in Oslo?"},
        {"type": "input_image", "image_url": url_of(png()), "detail": "auto"},
    ]
