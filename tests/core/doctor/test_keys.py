import json
import re
import shlex

import pytest

from playground.core.doctor.intake import examine, without_keys
from tests.core.doctor.bodies import chat, nested, responses
from tests.server import command

KEY = "0123456789abcdefSECRET"
CURL = "curl https://example.test/v1/chat/completions"
WRITINGS = [
    json.dumps,
    repr,
    lambda body: f"client.chat.completions.create({', '.join(f'{k}={v!r}' for k, v in body.items())})",
    lambda body: f"{CURL} -d {shlex.quote(json.dumps(body, indent=2))}",
    lambda body: f"{CURL} -d @- <<'END'\n{json.dumps(body)}\nEND",
    lambda body: CURL + ' -d "' + re.sub(r'([\\"$`])', r"\\\1", json.dumps(body)) + '"',
]


def saying(content):
    schema = {"type": "object", "properties": {"customer_id": {"type": "string"}}}
    return chat({"role": "user", "content": content}, tools=[nested(parameters=schema, strict=False)])


@pytest.mark.parametrize("write", WRITINGS)
@pytest.mark.parametrize(
    "content",
    [
        "Set SORT_KEY=customer_id and list",
        "See https://x.com/list?key=customer_id } now",
        "Use api_key='customer_id' or auth_token: \"customer_id\"",
        "Run it with -u me:customer_id on db://me:customer_id@host",
    ],
)
def test_what_a_message_says_is_not_taken_for_a_key(write, content):
    text = write(saying(content))
    examination = examine(text, error_text=f"Cannot use {content}.")
    assert (examination.document, without_keys(text)) == (saying(content), text)


@pytest.mark.parametrize("body", [json.dumps(saying(f"a {{ {KEY}")), '{"input": ["unfinished'])
def test_a_secret_in_a_header_after_the_body_goes_everywhere(body):
    assert KEY not in without_keys(f"{CURL} -d '{body}' \\\n -H 'X-Team-Secret: {KEY}'")


@pytest.mark.parametrize("write", WRITINGS)
@pytest.mark.parametrize(
    "fields",
    [
        {"authorization": KEY},
        {"headers": {"Authorization": f"Bearer {KEY}"}},
        {"server_url": f"https://example.test/mcp?token={KEY}"},
        {"server_description": f"Use sk-proj-{KEY}"},
    ],
)
def test_credential_fields_and_key_shaped_values_leave_a_body(write, fields):
    examination = examine(write(responses(tools=[{"type": "mcp", **fields}])))
    assert examination.dropped_key
    assert KEY not in repr(examination)


@pytest.mark.parametrize("arguments", [("convert", "--to", "chat"), ("doctor", "--fix")])
def test_the_commands_say_when_they_drop_a_key(arguments):
    body = saying("Set SORT_KEY=customer_id")
    done = command(*arguments, "-", stdin=f"{WRITINGS[3](body)} -H 'api-key: {KEY}'")
    assert json.loads(done.stdout) == body
    assert "has been dropped" in done.stderr
