import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.loop.credentials import Credential, split_credentials


@pytest.mark.parametrize(
    "name",
    [
        "key",
        "apiKey",
        "APIKEY",
        "api%5Fkey",
        "access_token",
        "appid",
        "X-Amz-Signature",
        "sig",
        "client_secret",
    ],
)
def test_a_credential_is_known_by_its_name(name):
    before, credential, after = split_credentials(f"https://example.com/?q=1&{name}=abc%20d#top")
    assert (before, credential.value, after) == (f"https://example.com/?q=1&{name}=", "abc%20d", "#top")


@pytest.mark.parametrize("query", ["x=sk-" + "a1" * 10, "code=" + "a1" * 10, "key=" + "a1" * 10 + "{{id}}"])
def test_a_credential_is_known_by_its_value(query):
    assert "a1a1" in split_credentials(f"https://example.com/?{query}")[1].value


@pytest.mark.parametrize(
    "query",
    ["keyword=a", "author=b", "pageToken=c", "sort_key=d", "code=JP", "key={{key}}", "key=", "key=u{{id}}"],
)
def test_other_values_stay(query):
    assert split_credentials(f"https://example.com/?{query}") == [f"https://example.com/?{query}"]


@given(st.lists(st.sampled_from(["?", "&", "=", "#", "key", "a", "{{", "}}"])).map("".join))
def test_the_pieces_make_up_the_url(url):
    pieces = split_credentials(url)
    assert "".join(piece.value if isinstance(piece, Credential) else piece for piece in pieces) == url


def test_a_random_path_segment_is_a_credential_and_words_are_not():
    url = "https://hooks.example/current-weather-by-city-name-v2/a1B2c3D4e5F6g7H8i9J0kL?x=1"
    assert split_credentials(url) == [url[:54], Credential("path_1", "a1B2c3D4e5F6g7H8i9J0kL"), "?x=1"]
