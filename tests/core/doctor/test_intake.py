import json
import re
import shlex
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.doctor.intake import MAX_TEXT_LENGTH, examine, without_keys
from playground.core.findings import accepted
from playground.core.phrases import InputError
from tests.core.doctor.bodies import (
    OPEN_SCHEMA,
    USER,
    answer,
    call,
    chat,
    flat,
    nested,
    output,
    spoiled,
    turn,
)
from tests.shared import cases

KEY = "0123456789abcdefSECRET"
URL = "https://example.test/v1/responses?api-version=1"
BODY = {"model": "m", "messages": [{"role": "user", "content": 'It\'s "50%" ^ $5 & <<EOF \\ 東京\n`x`'}]}
TEXT = json.dumps(BODY, ensure_ascii=False)
ANSI = (
    TEXT.replace("\\", "\\\\").replace("'", "\\'").replace("東", "\\u6771").replace("京", "\\xe4\\xba\\xac")
)
DOUBLE = re.sub(r'([\\"$`])', r"\\\1", TEXT)
CMD = re.sub(r"([^\w\s:,'`])", r"^\1", re.sub(r'([\\"])', r"\\\1", TEXT))
POWERSHELL = re.sub(r'([`$"])', r"`\1", TEXT).replace("東", "$([char]26481)")
COMMANDS = [
    f'curl {URL} \\\n  -H "Authorization: Bearer {KEY}" \\\n  -d {shlex.quote(TEXT)} | jq .',
    f"$ curl -sS '{URL}' \\ \r\n  -H 'api-key: {KEY}' \\\r\n  --data-raw $'{ANSI}'",
    f'export OPENAI_API_KEY={KEY}\ncurl --url {URL} --json="{DOUBLE}"',
    f"```bash\ncurl {URL} -u :{KEY} -d @- <<'JSON'\n{TEXT}\nJSON\n```",
    f"curl {URL} -H 'X-Team-Secret: {KEY}' -d \"$(cat <<'END'\n{TEXT}\nEND\n)\"",
    f"echo {shlex.quote(TEXT)} | curl '{URL}&key={KEY}' -d @-",
    f'curl ^"{URL}^" ^\n  -H ^"authorization: Bearer {KEY}^" ^\n  --data-raw ^"{CMD}^"',
    f'$session = New-Object Session\nInvoke-WebRequest -Uri "{URL}" `\n-Headers '
    f'@{{\n"authorization"="Bearer {KEY}"\n}} `\n'
    f'-Body ([System.Text.Encoding]::UTF8.GetBytes("{POWERSHELL}"))',
]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_gives_its_body_and_endpoint_and_loses_its_key(command):
    examination = examine(command, error_text=f"401 bad credentials {KEY}")
    assert (examination.kind, examination.endpoint, examination.document) == ("curl", "responses", BODY)
    assert examination.findings[0].at == "/messages"
    assert examination.dropped_key
    assert KEY not in repr(examination) + without_keys(command)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "nothing"),
        ("Hello there", "not a request"),
        ("[1]", "not a request"),
        ('{"model": "m", "messages": [', "ends too early"),
        (f"curl {URL} -H 'api-key: {KEY}'", "no body"),
        (f"curl {URL} -d @body.json", "@body.json"),
        (f'curl {URL} -d \'{{"input": "It\'s"}}\'', "never closed"),
        ('{"api_key": "sk-proj-0123456789abcdefSECRET" oops', "oops"),
    ],
)
def test_unusable_text_gets_a_message_that_names_the_cause_and_no_key(text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        examine(text)
    assert KEY not in str(raised.value)


def test_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="longer than"):
        examine("x" * (MAX_TEXT_LENGTH + 1))


def test_plain_json_is_shown_as_pasted_and_a_python_dict_as_pretty_json():
    assert examine(f"\ufeff{TEXT}").text == TEXT
    assert json.loads(examine(repr(chat())).text) == chat()


def test_words_that_only_resemble_keys_are_left_alone():
    schema = {"properties": {"api_key": {"type": "string"}}}
    text = json.dumps(
        chat(
            {"role": "user", "content": "Use task-management-system-v2, sk-learn or a Bearer token"},
            tools=[nested(parameters=schema)],
        )
    )
    assert without_keys(text) == text
    assert without_keys('-H "Authorization: Bearer $OPENAI_API_KEY"').endswith('$OPENAI_API_KEY"')


@pytest.mark.parametrize(
    ("document", "kind", "at"),
    [
        (nested("a b"), "tool", "/function/name"),
        ([nested(), flat("b"), nested("c")], "tools", "/1"),
        ({"tools": [flat("a b")]}, "tools", "/tools/0/name"),
        (OPEN_SCHEMA, "schema", ""),
        ({"name": "out", "schema": OPEN_SCHEMA}, "schema", "/schema"),
    ],
)
def test_tools_and_schemas_are_checked_and_repaired_in_their_own_shape(document, kind, at):
    examination = examine(json.dumps(document))
    assert (examination.kind, examination.findings[0].at) == (kind, at)
    again = examine(json.dumps(examination.repaired()))
    assert (again.kind, accepted(again.findings)) == (kind, True)


@pytest.mark.parametrize("case", cases("schemas"))
def test_a_bare_schema_is_judged_as_strict_parameters(case):
    examination = examine(json.dumps(case["schema"]))
    assert (examination.kind, accepted(examination.findings)) == ("schema", case["expect"]["strict_ok"])


@pytest.mark.parametrize("case", cases("streams"))
def test_a_captured_stream_is_assembled(case):
    examination = examine(case["sse"])
    assert (examination.kind, examination.reply.outcome) == ("stream", case["expect"]["outcome"])


@pytest.mark.parametrize(
    "text",
    [
        '{"error": {"message": "Unknown parameter: \'seed\'.", "param": "seed"}}',
        "openai.BadRequestError: Error code: 400 - {'error': {'message': \"Unknown parameter: 'seed'.\"}}",
        "Unknown parameter: 'seed'.",
    ],
)
def test_an_api_error_is_explained_alone_and_located_with_its_request(text):
    assert (examine(text).kind, examine(text).error.known) == ("error", True)
    assert examine(json.dumps(chat(seed=1)), error_text=text).error.at == "/seed"


@given(
    spoiled.map(json.dumps)
    | st.tuples(st.sampled_from(COMMANDS), st.integers(0, 200)).map(lambda pair: pair[0][: pair[1]])
)
def test_any_text_is_examined_or_refused_with_a_message(text):
    with suppress(InputError):
        assert KEY not in examine(text).text


@pytest.mark.parametrize(
    ("code", "endpoint", "body"),
    [
        (
            f"client = OpenAI(api_key='{KEY}')\n# client.responses.create(x)\nr = client.chat.completions.create(\n"
            f"  model='m',\n  messages={[USER]},  # why\n  timeout=LIMIT, extra_body={{'seed': 1}},\n)\nprint(r)",
            "chat",
            {"model": "m", "messages": [USER], "seed": 1},
        ),
        (
            "```js\nconst r = await openai.responses.create({ model: 'm', input: `a\ncurl b`, }, { signal });\n```",
            "responses",
            {"model": "m", "input": "a\ncurl b"},
        ),
        (
            'with client.responses.stream(model="m", input="a") as s:',
            "responses",
            {"model": "m", "input": "a", "stream": True},
        ),
    ],
)
def test_a_call_of_the_sdk_gives_its_request(code, endpoint, body):
    examination = examine(code)
    assert (examination.endpoint, examination.request, examination.findings) == (endpoint, body, [])
    assert KEY not in without_keys(code)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("model='m', tools=my_tools", "my_tools is not a literal"),
        ("input=[{'content': self.prompt}]", "self.prompt is not"),
        ("input='a ' + question", "question is not"),
        ("**options", "options is not"),
        ("{ model: 'm', input }", "input is not"),
        ("{ ...base }", "base is not"),
        ("input=f'{a}'", "f-string"),
        ("input='a')\nclient.responses.create(input='b'", "more than one"),
    ],
)
def test_a_call_that_needs_running_is_refused_by_name(arguments, cause):
    with pytest.raises(InputError, match=cause):
        examine(f"client.responses.create({arguments})")


def test_a_traceback_that_quotes_the_call_is_an_error():
    text = "Traceback (most recent call last):\n    r = client.responses.create(\nopenai.BadRequestError: Error code: 400 - {'error': {'message': \"Unknown parameter: 'seed'.\"}}"
    assert examine(text).kind == "error"


@pytest.mark.parametrize(
    ("entries", "endpoint"),
    [
        ([USER, turn("a"), answer("a"), answer("b")], "chat"),
        ([USER, call("a"), output("a"), output("b")], "responses"),
    ],
)
def test_a_bare_history_is_checked_and_repaired_as_a_list(entries, endpoint):
    examination = examine(f"history = {entries}")
    assert (examination.kind, examination.endpoint) == ("history", endpoint)
    assert [(found.rule, found.at[:2]) for found in examination.findings] == [("orphan-tool-result", "/3")]
    assert examination.repaired() == entries[:3]


def test_an_azure_address_gives_the_model_and_the_profile():
    body = json.dumps({"messages": [USER], "tools": [nested()]})
    command = (
        f"curl 'https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=1' -d '{body}'"
    )
    examination = examine(command)
    assert (examination.request["model"], examination.profile) == ("d", "azure")
    assert [finding.rule for finding in examination.findings] == ["strict-parallel"]
    assert examine(command, profile="openai").findings == []
