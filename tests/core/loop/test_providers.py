"""What is sent to providers that differ from OpenAI, and what is made of their replies."""

import json
import socket
from dataclasses import replace

import pytest

from playground.core.doctor.provider_facts import OPENAI, PROVIDERS, UNLISTED, facts_at
from playground.core.doctor.request import check_request
from playground.core.loop.connection import Connection
from playground.core.loop.failures import retry_after
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.request_body import write_body
from playground.core.loop.silence import Silence
from playground.core.wire.conversation import Message, Origin
from tests.core.loop.driving import Conversation, served_by, weather
from tests.standin import Answer, chunk, fails, response, says

CALL = {"type": "function_call", "call_id": "call_0", "name": "get_weather", "arguments": '{"city":"Oslo"}'}
TEXT = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}


def body_of(provider, model="m", extra=None, **changes):
    setup = replace(weather(extra_body=json.dumps(extra or {}), **changes), model=model)
    request = replace(make_plan(setup).request, items=(Message("user", "Hi"),))
    return write_body(request, Origin(setup.endpoint), provider).body


def findings_of(provider, endpoint, **changes):
    found = check_request(body_of(provider, endpoint=endpoint, **changes), endpoint, provider=provider)
    return [(finding.severity, finding.at) for finding in found]


@pytest.mark.parametrize(
    ("url", "preset", "name"),
    [
        ("https://eu.api.openai.com/v1", "ollama", "OpenAI"),
        ("https://relay.example/v1", "openai", ""),
        ("http://gpu-box:11434/v1", "custom", "Ollama"),
        ("https://models.example/v1", "ollama", "Ollama"),
        ("https://API.deepseek.com", "", "DeepSeek"),
        ("https://x.services.ai.azure.com/openai/v1", "", "Azure"),
        ("https://openrouter.ai.example/v1", "", ""),
        ("http://[broken", "", ""),
    ],
)
def test_a_provider_is_known_by_its_address_or_else_its_preset(url, preset, name):
    assert facts_at(url, preset).name == name


@pytest.mark.parametrize(
    ("provider", "model", "key"),
    [
        (OPENAI, "gpt-4.1", "max_completion_tokens"),
        (PROVIDERS["azure"], "my-deployment", "max_completion_tokens"),
        (PROVIDERS["deepseek"], "deepseek-chat", "max_tokens"),
        (PROVIDERS["ollama"], "gpt-5.4", "max_tokens"),
        (UNLISTED, "llama3.2", "max_tokens"),
        (UNLISTED, "openai/gpt-oss-20b", "max_tokens"),
        (UNLISTED, "gpt-3.5-turbo", "max_tokens"),
        (UNLISTED, "openai/gpt-5.4", "max_completion_tokens"),
        (UNLISTED, "o3-mini", "max_completion_tokens"),
    ],
)
def test_the_token_cap_has_the_name_that_the_provider_reads(provider, model, key):
    body = body_of(provider, model, endpoint="chat", max_tokens="50")
    assert {name: value for name, value in body.items() if name.startswith("max_")} == {key: 50}
    assert not [f for f in check_request(body, "chat", provider=provider) if f.severity == "error"]


def test_a_providers_own_keys_are_no_fault_there_and_a_warning_at_an_unlisted_one():
    extra = {"provider": {"order": ["a"]}, "reasoning": {"max_tokens": 500}}
    assert findings_of(PROVIDERS["openrouter"], "chat", extra=extra) == []
    assert findings_of(UNLISTED, "chat", extra=extra) == [("warning", "/provider"), ("warning", "/reasoning")]
    assert findings_of(OPENAI, "chat", extra=extra) == [("error", "/provider"), ("error", "/reasoning")]
    assert findings_of(UNLISTED, "responses", extra={"response_format": {"type": "text"}})[0][0] == "error"


def test_a_cap_that_the_provider_does_not_read_is_pointed_out():
    extra = {"max_completion_tokens": 9}
    assert findings_of(PROVIDERS["ollama"], "chat", extra=extra) == [("warning", "/max_completion_tokens")]


def test_azure_is_asked_for_reasoning_that_can_be_sent_back():
    azure, wanted = PROVIDERS["azure"], "reasoning.encrypted_content"
    assert body_of(azure, "my-deployment")["include"] == [wanted]
    assert body_of(azure, extra={"include": ["other"]})["include"] == ["other", wanted]
    for body in body_of(azure, "gpt-4.1"), body_of(azure, state="chain"), body_of(OPENAI):
        assert "include" not in body
    assert findings_of(azure, "responses", extra={"include": None}) == [("warning", "/store")]


def test_null_in_the_extra_body_leaves_a_key_out():
    for extra in {"stream_options": None}, {"stream_options": {"include_usage": None}}:
        assert "stream_options" not in body_of(OPENAI, endpoint="chat", extra=extra)
    extra = {"store": None, "user": None, "tools": None, "vendor": {"default": None}}
    body = body_of(OPENAI, extra=extra)
    assert (body.keys() & extra.keys(), body["vendor"]) == ({"tools", "vendor"}, {"default": None})
    for key in "model", "stream", "max_tokens":
        with pytest.raises(SetupError, match="has its own setting"):
            body_of(OPENAI, extra={key: None}, max_tokens="20")


@pytest.mark.parametrize("said", [{"store": False}, {}])
async def test_a_reply_that_was_not_stored_is_sent_again(stand_in, said):
    stand_in.will(response(CALL, **said), response(CALL, **said), response(TEXT, **said))
    talk = Conversation(served_by(stand_in), weather(state="chain"))
    assert await talk.say() == "complete"
    last = stand_in.bodies[-1]
    assert "previous_response_id" not in last
    assert [item.get("call_id") for item in last["input"]] == [None, *["call_0"] * 2, *["call_0002"] * 2]
    assert "stored" in str(talk.rounds[0].ignored[0])


def test_a_provider_that_keeps_nothing_is_not_asked_to():
    assert body_of(PROVIDERS["openrouter"], state="chain")["store"] is False


@pytest.mark.parametrize("switch", [{"endpoint": "chat"}, {"state": "replay"}])
async def test_ids_that_a_chain_repeated_are_unique_once_they_are_sent_together(stand_in, switch):
    call = CALL | {"id": "fc_0"}
    stand_in.will(*(response(item, store=True) for item in (call, call, TEXT)), says("Yes."))
    talk = Conversation(served_by(stand_in), weather(state="chain"))
    await talk.say()
    assert [body["input"][0]["call_id"] for body in stand_in.bodies[1:]] == ["call_0", "call_0"]
    talk.setup = replace(talk.setup, **switch)
    await talk.say("Sure?")
    sent = json.dumps(stand_in.bodies[-1])
    assert (sent.count('"call_0"'), sent.count('"call_0002"'), sent.count('"fc_0"') <= 1) == (2, 2, True)
    assert [f for f in check_request(stand_in.bodies[-1], talk.setup.endpoint) if f.severity == "error"] == []


async def test_a_reply_beyond_the_token_cap_is_pointed_out(stand_in):
    stand_in.will(response(TEXT, usage={"input_tokens": 1, "output_tokens": 900}))
    talk = Conversation(served_by(stand_in), weather(max_tokens="20"))
    await talk.say()
    assert list(map(str, talk.rounds[0].ignored)) == [
        "The reply has 900 tokens although max_output_tokens is 20."
    ]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "0.25"}, 0.25),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "2", "retry-after-ms": "soon"}, 2),
        ({"retry-after": "Mon, 04 Jan 2027 12:00:30 GMT", "date": "Mon, 04 Jan 2027 12:00:00 GMT"}, 30),
        ({"retry-after": "Sunday, 06-Nov-94 08:49:37 GMT"}, 0),
        *(({"retry-after": text}, None) for text in ("", "-1", "nan", "inf", "1e99", "4 Jan 99999999 1:00")),
    ],
)
def test_the_wait_is_read_in_each_form(headers, seconds):
    assert retry_after(headers) == seconds


async def test_a_rate_limit_says_how_long_to_wait(stand_in):
    stand_in.will(fails(429, **{"retry-after-ms": "1100"}))
    talk = Conversation(served_by(stand_in), weather())
    await talk.say()
    assert "wait 1.1 s" in str(talk.rounds[0].reply.cause)
    assert talk.rounds[0].sent


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize(
    ("text", "is_news"),
    [
        (b': OPENROUTER PROCESSING, a comment that is quite long: data: {"a": 1}\r\n\r\n', False),
        (b"\n  \n   ", False),
        (b'event: ping\ndata: {"type": "ping"}\n\ndata: {}\n\n', False),
        (b'event: keepalive\ndata: {"type":"keepalive","sequence_number":3}\n\n', False),
        (b": ping\n\n" + chunk({"content": "a"}).encode(), True),
        (b'{"choices": [{"message": {"content": "a body that is still on its way', True),
    ],
)
def test_only_news_ends_a_silence(text, is_news, size):
    silence = Silence(10, now=0)
    for start in range(0, len(text), size):
        silence.hear(text[start : start + size], now=5)
    assert silence.runs_out_at == (15 if is_news else 10)


async def test_keep_alive_comments_do_not_hold_off_the_timeout(stand_in):
    stand_in.will(Answer([chunk({"content": "So"}), *[": ping\n\n", 0.1] * 300]))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat", timeout="1"))
    assert await talk.say() == "error"
    reply = talk.rounds[0].reply
    assert (reply.text, str(reply.cause).startswith("Timed out")) == ("So", True)


async def test_a_refused_connection_is_not_recorded_as_sent():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        talk = Conversation(Connection(url, {}, "private"), weather())
        assert (await talk.say(), talk.rounds[0].sent) == ("error", False)
