import pytest

from playground.core.loop.addresses import refusal_for
from playground.core.loop.connection import OPENAI_URL, Connection
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.prices import cost_of
from playground.core.wire.reply import Usage
from tests.core.loop.driving import Conversation, weather
from tests.standin import says


@pytest.mark.parametrize(
    ("address", "public", "private"),
    [
        ("93.184.216.34", True, True),
        *(
            (inside, False, True)
            for inside in ("127.0.0.1", "10.0.0.8", "::1", "::ffff:192.168.0.1", "0.0.0.0", "100.64.0.1")
        ),
        *(
            (never, False, False)
            for never in ("169.254.1.1", "fe80::1%eth0", "::ffff:169.254.1.1", "64:ff9b::a9fe:101")
        ),
    ],
)
def test_who_may_reach_an_address(address, public, private):
    assert (refusal_for(address, "public") is None, refusal_for(address, "private") is None) == (
        public,
        private,
    )


async def test_a_name_is_judged_by_the_address_it_resolves_to(stand_in):
    talk = Conversation(Connection(stand_in.url.replace("127.0.0.1", "localhost")), weather())
    assert await talk.say() == "error"
    assert "private network" in str(talk.rounds[0].reply.cause)
    assert stand_in.seen == []


async def test_the_admins_proxy_is_used_and_does_not_open_private_addresses(stand_in, monkeypatch):
    monkeypatch.setenv("http_proxy", stand_in.root)
    monkeypatch.setenv("no_proxy", "")
    stand_in.will(says("Hi"))
    url = stand_in.url.replace("127.0.0.1", "127.0.0.2")
    assert await Conversation(Connection(url), weather(endpoint="chat")).say() == "error"
    assert await Conversation(Connection(url, reach="private"), weather(endpoint="chat")).say() == "complete"
    assert [seen.path for seen in stand_in.seen] == [f"{url}/chat/completions"]


def test_every_field_that_does_not_parse_is_named_at_once():
    setup = weather(
        temperature="warm", round_cap="0", extra_body='{"stream": false}', choice="named", max_tokens="５０"
    )
    setup.tools[0].parameters = '{"type": '
    with pytest.raises(SetupError) as raised:
        make_plan(setup)
    assert {found.field for found in raised.value.problems} == {
        "parameters",
        "temperature",
        "round_cap",
        "extra_body",
        "choice",
    }


def test_cost_is_known_only_for_a_seller_with_a_price_list():
    usage = Usage(input=1000, output=1000, cached=100)
    expected = (900 * 2.5 + 100 * 0.25 + 1000 * 15) / 1e6
    assert (
        cost_of(usage, "gpt-5.4", OPENAI_URL)
        == cost_of(usage, "gpt-5.4", "https://api.apiyi.com/v1")
        == pytest.approx(expected)
    )
    assert cost_of(usage, "gpt-5.4", "https://models.example/v1") is None
    assert cost_of(usage, "unheard-of", OPENAI_URL) is None


@pytest.mark.parametrize(
    "extra",
    ['{"store": true}', '{"temperature": 1}', '{"previous_response_id": 5}', '{"tool_choice": "none"}'],
)
def test_the_extra_body_cannot_contradict_a_setting(extra):
    with pytest.raises(SetupError, match="extra_body"):
        make_plan(weather(temperature="0.2", extra_body=extra))
