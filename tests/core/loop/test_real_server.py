"""Opt in with PLAYGROUND_TEST_BASE_URL, the base URL of an OpenAI-compatible server such as llama.cpp."""

import json
import os

import pytest

from playground.core.loop.connection import Connection, with_key
from tests.core.loop.driving import Conversation, weather

BASE_URL = os.environ.get("PLAYGROUND_TEST_BASE_URL")


@pytest.mark.skipif(not BASE_URL, reason="PLAYGROUND_TEST_BASE_URL is not set")
@pytest.mark.parametrize("endpoint", ["chat", "responses"])
async def test_a_real_loop_and_a_second_message_on_the_other_endpoint(endpoint):
    connection = Connection(BASE_URL, with_key(os.environ.get("PLAYGROUND_TEST_KEY", ""), {}), "private")
    setup = weather(endpoint=endpoint, temperature="0", max_tokens="120")
    setup.model = os.environ.get("PLAYGROUND_TEST_MODEL", "local")
    talk = Conversation(connection, setup)
    assert await talk.say("What's the weather in Paris?") == "complete"
    assert json.loads(talk.rounds[0].calls[0].call.arguments) == {"city": "Paris"}
    assert "18" in talk.rounds[-1].reply.text
    setup.endpoint, setup.round_cap = "chat" if endpoint == "responses" else "responses", "1"
    await talk.say("Thank you.")
    assert talk.rounds[0].status == 200
