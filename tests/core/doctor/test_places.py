"""A finding is marked in the text as it was pasted, whatever wraps the request."""

import json
import shlex

import pytest

from playground.core.doctor.intake import examine
from playground.core.doctor.places import place_of_error, places_of
from playground.core.phrases import InputError

BODY = {
    "model": "gpt-5",
    "messages": [
        {"role": "user", "content": 'It\'s "stream": 東京 {'},
        {"role": "robot", "content": "stream"},
    ],
    "stream": "yes",
}
JSON = json.dumps(BODY, ensure_ascii=False)
INDENTED = json.dumps(BODY, indent=2, ensure_ascii=False)
ESCAPED = JSON.replace("\\", "\\\\").replace('"', '\\"')
HEADERS = '-H "X-model: ${model}" -H "Content-Type: application/json"'
CURL = f"curl https://api.openai.com/v1/chat/completions {HEADERS} -d "
ARGUMENTS = ", ".join(f"{name}={value!r}" for name, value in BODY.items())


def marked(text):
    found = examine(text)
    return [[text[start:end] for start, end in places] for places in places_of(found, text, found.findings)]


@pytest.mark.parametrize(
    "text",
    [
        JSON,
        INDENTED,
        f"Why does this fail?\n\n```json\n{INDENTED}\n```\n",
        "\n".join(f"> {line}" for line in INDENTED.split("\n")),
        f"body: Dict[str, Any] = {BODY!r}",
        JSON[1:-1],
        CURL + shlex.quote(INDENTED),
        f'{CURL}"{ESCAPED}"',
        f"{CURL}@- <<'END'\n{INDENTED}\nEND",
        f'client = OpenAI()\nclient.chat.completions.create(timeout=os.getenv("T"), {ARGUMENTS})',
        ">>> body = " + INDENTED.replace("\n", "\n... "),
        "await client.chat.completions.create("
        + INDENTED.replace('  "stream":', "  // on\n  stream:")
        + ");",
    ],
)
def test_a_fault_is_marked_at_its_key_and_value(text):
    words = {"".join(filter(str.isalpha, place)) for places in marked(text) for place in places}
    assert {"rolerobot", "streamyes"} <= words


def test_every_slip_of_a_kind_is_marked_where_it_is():
    text = CURL + """'{"model": "gpt-4.1", // new\n"messages": [{"role": "user", "content": "a",},]}'"""
    assert marked(text)[:2] == [["// new"], [",", ","]]


@pytest.mark.parametrize(
    "wrap", [str, lambda body: CURL + shlex.quote(body), lambda body: f"```\n{body}\n```"]
)
def test_a_text_that_cannot_be_read_is_marked_where_the_reading_stopped(wrap):
    text = wrap('{\n  "model": "gpt-5"\n  "input": "Hello"\n}')
    with pytest.raises(InputError) as raised:
        examine(text)
    assert [text[start:end] for start, end in place_of_error(text, raised.value)] == ['"input"']


def test_a_body_that_is_no_object_is_marked_at_its_start():
    assert marked(CURL + "'5'") == [["5"]]
