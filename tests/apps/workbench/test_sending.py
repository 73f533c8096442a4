"""What the page says was sent, and what Run on both and the Code view make of a setup."""

import json
import socket

from tests.standin import says


def test_run_on_both_takes_store_from_the_extra_body(owner):
    session = owner.new_session(endpoint="chat", extra_body='{"store": true}')
    second = owner.run(session, both=1)
    bodies = [
        json.loads(owner.get(f"{session}wire/?round={run}.0&view=request&raw").text)
        for run in (second - 1, second)
    ]
    assert [(body["store"], "input" in body) for body in bodies] == [(True, False), (True, True)]


def test_a_setup_that_only_one_endpoint_can_run_is_refused_with_the_cause(owner):
    session = owner.new_session(endpoint="chat", extra_body='{"store": 1}')
    refusal = owner.post(f"{session}run/", expect=422, message="Hi", both=1).text
    assert (refusal.startswith("This setup cannot run on Responses. store"), owner.run_ids(session)) == (
        True,
        [],
    )


def test_a_request_that_never_left_is_not_called_sent(owner):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        provider = owner.add_provider(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        session = owner.new_session(provider=provider, model="small")
        run = owner.run(session, until="error")
    for view in "request", "twin":
        assert "not sent" in owner.reads(f"{session}wire/?round={run}.0&view={view}")


def test_a_providers_own_key_does_not_hold_run_back(owner, stand_in):
    stand_in.will(says("Hi"))
    extra = '{"provider": {"sort": "price"}, "reasoning": {"effort": "low"}}'
    owner.run(
        owner.new_session(
            provider=owner.add_provider(stand_in.url), model="m", endpoint="chat", extra_body=extra
        )
    )
    assert json.loads(extra).items() <= stand_in.bodies[0].items()


def test_the_code_of_an_edited_run_has_the_edit(owner):
    session = owner.new_session()
    first = owner.run(session, "Weather in Oslo?")
    edited = owner.run(session, again=first, position=0, slot=0, edited='{"temperature": -40}')
    for place in f"round={edited}.1", f"after={edited}":
        assert "-40" in owner.get(f"{session}wire/?{place}&view=code&endpoint=chat&raw").text
