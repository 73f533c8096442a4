import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.phrases import _
from playground.core.secrets.finding import Secret, split_url
from playground.core.secrets.growing import GrowingText
from playground.core.secrets.masking import Masker
from playground.core.secrets.redactor import Redactor
from playground.core.wire.assemble import ReplyReader

ODD = 'pa/ss"w0rd &é😀<x>'
SPELLINGS = [
    json.dumps,
    lambda text: json.dumps(json.dumps(text, ensure_ascii=False)),
    lambda text: json.dumps(json.dumps(text).replace("/", "\\/").replace("&", "\\u0026")),
    html.escape,
    lambda text: quote(text, safe="[]"),
    lambda text: quote_plus(text, safe="[]"),
]


@pytest.mark.parametrize("spell", SPELLINGS)
@pytest.mark.parametrize("others", [0, 200])
def test_a_secret_is_found_in_any_spelling_among_any_number(spell, others):
    redactor = Redactor([Secret(ODD), *(Secret(f"other{number}secret") for number in range(others))])
    assert redactor.text(spell(f"a {ODD} b")) == spell("a [secret] b")


def test_a_word_is_hidden_beside_its_name_and_nowhere_else():
    redactor = Redactor([Secret("function", "token")])
    record = {"type": "function", "token": "function", "url": "/?token=function&x=functions"}
    hidden = {"type": "function", "token": "[secret]", "url": "/?token=[secret]&x=functions"}
    assert redactor(record) == json.loads(redactor.text(json.dumps(record))) == hidden


def test_a_number_stays_a_number():
    assert Redactor([Secret("1234", "pass")]).text('{"pass": 1234}') == '{"pass": 1234}'


def test_only_what_was_really_hidden_is_listed():
    redactor = Redactor([Secret("first-key-1", "api_key", source=_("Tools")), Secret("second-key-2")])
    redactor.data(b"\xff first-key-1", _("Request"))
    [hidden] = redactor.hidden
    assert [*map(str, [hidden.what, hidden.source, *hidden.places])] == [
        "The value of api_key",
        "Tools",
        "Request",
    ]


def chat_event(index, piece):
    call = {"function": {"name": "f", "arguments": piece}, "index": index, "id": f"call_{index}"}
    return {"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]}


def responses_event(index, piece):
    where = {"output_index": index, "item_id": f"fc_{index}"}
    return {"type": "response.function_call_arguments.delta", "delta": piece, **where}


@pytest.mark.parametrize("event", [chat_event, responses_event])
@given(size=st.integers(1, 30), ascii_only=st.booleans())
def test_a_secret_split_across_the_deltas_of_parallel_calls_is_hidden(event, size, ascii_only):
    arguments = json.dumps({"a": ODD, "token": "word", "b": "word"}, ensure_ascii=ascii_only)
    pieces = [arguments[at : at + size] for at in range(0, len(arguments), size)]
    chunks = [f"data: {json.dumps(event(index, piece))}\n\n".encode() for piece in pieces for index in (0, 1)]
    redactor = Redactor([Secret(ODD), Secret("word", "token")])
    data, timings = redactor.timed_reply(b"".join(chunks), [(len(chunk), 1.0) for chunk in chunks])
    reader = ReplyReader()
    reader.feed(data)
    expected = {"a": "[secret]", "token": "[secret]", "b": "word"}
    assert [json.loads(part.text) for part in reader.parts] == [expected, expected]
    assert [length for length, _ms in timings] == [len(one) + 2 for one in data.split(b"\n\n")[:-1]]


def test_log_probabilities_do_not_spell_a_secret_out():
    tokens = [{"token": piece, "logprob": 0, "bytes": [*piece.encode()]} for piece in ("abc123", "def456")]
    reply = json.dumps({"content": "abc123def456", "logprobs": tokens}).encode()
    hidden = json.loads(Redactor([Secret("abc123def456")]).reply(reply))
    assert hidden == {"content": "[secret]", "logprobs": [{"token": "", "logprob": 0, "bytes": []}] * 2}


@given(st.lists(st.sampled_from(["?", "&", "=", "#", "key", "a", "{{", "}}"])).map("".join))
def test_the_pieces_make_up_the_url(url):
    assert "".join(piece.value if isinstance(piece, Secret) else piece for piece in split_url(url)) == url


@given(
    st.lists(st.sampled_from([b"sk-abc/sk-abcd", b"sk-abc\\/sk-abcd", b"sk-", b"s", b"\n", b" x "])),
    st.integers(1, 20),
)
def test_live_traffic_is_masked_however_the_bytes_are_split(pieces, size):
    data = b"".join(pieces) + b"."
    masker = Masker(["sk-abc/sk-abcd"])
    masked = b"".join(masker.feed(data[at : at + size]) for at in range(0, len(data), size)) + masker.finish()
    assert masked == data.replace(b"sk-abc/sk-abcd", b"[secret]").replace(b"sk-abc\\/sk-abcd", b"[secret]")


@pytest.mark.parametrize("known", ["abcdef123456", "open sesame, 1"])
@given(size=st.integers(1, 40))
def test_a_growing_text_never_shows_a_part_of_a_secret(known, size):
    form = 'Use {} or 鍵{}です, {{"password": "{}"}} and token={}' + " and so on" * 20
    text = form.format(known, "sk-proj-0123456789abcdefXYZ", "swordfish", "ab12")
    growing = GrowingText(Redactor([Secret(known)]))
    shown = "".join(growing.feed(text[at : at + size]) for at in range(0, len(text), size))
    assert form.format(*["[secret]"] * 4).startswith(shown)
    assert shown.count("[secret]") == 4
