import pytest

from playground.core.loop.client import send
from tests.core.loop.driving import served_by
from tests.standin import says


@pytest.mark.parametrize(
    "own", [{}, {"authorization": "Bearer mine", "x-a": "mine", "openai-project": "mine"}]
)
@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
async def test_a_provider_gets_its_own_headers_and_none_from_the_environment(
    stand_in, monkeypatch, own, spell
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "planted")
    names = ("Authorization", "X-A", "X-B", "User-Agent", "Content-Type", "X-Stainless-Retry-Count")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{spell(name)}: planted" for name in names))
    stand_in.will(says("Hi"))
    async with send(served_by(stand_in, **own), "chat/completions", b"{}", 10):
        [seen] = stand_in.seen
    assert "planted" not in str(seen.headers)
    assert seen.headers.items() >= (own | {"content-type": "application/json"}).items()
    assert ("authorization" in seen.headers) == bool(own)
