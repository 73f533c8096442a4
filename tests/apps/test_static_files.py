import httpx2

from tests.server import ROOT


def test_a_style_sheet_is_compressed_only_for_those_who_ask_and_is_not_sent_twice(server):
    url, written = f"{server.url}/static/css/base.css", (ROOT / "static/css/base.css").read_bytes()
    packed, plain = (httpx2.get(url, headers={"Accept-Encoding": name}) for name in ("gzip", "identity"))
    assert packed.content == plain.content == written
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2
    assert httpx2.get(url, headers={"If-None-Match": packed.headers["ETag"]}).status_code == 304
    assert httpx2.get(f"{server.url}/static/css/missing.css").status_code in (302, 404)
