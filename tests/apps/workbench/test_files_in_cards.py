"""Images and files in cards: drawn by address, and fetched only by those who may see the run."""

import html
import json
import re

import pytest

from tests.offline import offline_text
from tests.person import stranger, words
from tests.pictures import PDF, SVG, b64, png, url_of

KEY = "sk-proj-" + "a1B2c3D4e5" * 4


def opened(person, *parts):
    """A session whose history has the parts in a tool's result."""
    items = [
        {"role": "user", "content": "Look."},
        {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": list(parts)},
    ]
    text = json.dumps({"model": "gpt-5", "input": items})
    return person.post("/doctor/open/", text=text).headers["HX-Redirect"].split("?")[0]


def image(url):
    return {"type": "input_image", "image_url": url, "detail": "auto"}


def file(name, data, media_type):
    return {"type": "input_file", "filename": name, "file_data": url_of(data, media_type)}


def addresses(page, attribute="src"):
    return [html.unescape(found) for found in re.findall(rf'{attribute}="([^"]*media=[0-9a-f]+)"', page)]


@pytest.mark.parametrize("picture", [png(1, 1), png(200, 200)], ids=["in its row", "a piece"])
def test_an_image_is_served_by_address_to_its_owner_alone(owner, picture):
    session = opened(owner, image(url_of(picture, "image/jpeg")))
    [address] = addresses(owner.get(session).text)
    answer = owner.get(address)
    assert (answer.content, answer.headers["Content-Type"]) == (picture, "image/png")
    assert "sandbox" in answer.headers["Content-Security-Policy"]
    teammate = owner.bring_in()
    assert teammate.get(address).status_code == 404
    assert teammate.get(address.replace(session, teammate.new_session())).status_code == 404
    assert picture not in stranger(owner.server).get(address).content


def test_what_only_claims_to_be_an_image_is_a_download(owner):
    parts = image(url_of(SVG, "image/svg+xml")), image(url_of(b"<html>" * 9)), file("a.pdf", PDF, "text/html")
    page = owner.get(opened(owner, *parts)).text
    assert addresses(page) == []
    answers = [owner.get(address) for address in addresses(page, "href")]
    assert [answer.content for answer in answers] == [SVG, b"<html>" * 9, PDF]
    for answer in answers:
        assert answer.headers["Content-Type"] == "application/octet-stream"
        assert answer.headers["Content-Disposition"] == "attachment"


def test_a_remote_image_is_named_and_not_fetched(owner, stand_in):
    page = owner.get(opened(owner, image(f"{stand_in.url}/cat.png"))).text
    assert f"{stand_in.url}/cat.png An image that is kept elsewhere" in words(page)
    assert f'="{stand_in.url}' not in page
    assert not stand_in.seen


@pytest.mark.parametrize("options", [{}, {"live": 1}])
def test_a_link_serves_images_and_hides_the_key_in_a_text_file(owner, options):
    secret_file = f"OPENAI_API_KEY={KEY}\n".encode() + b"# more\n" * 300
    link, link_id = owner.share(
        opened(owner, image(url_of(png())), file(".env", secret_file, "text/plain")), **options
    )
    reader = stranger(owner.server)
    picture, text_file = addresses(reader.get(link).text, "href")
    assert reader.get(link + picture).content == png()
    shown = reader.get(link + text_file).text
    assert shown.startswith("OPENAI_API_KEY=")
    assert KEY not in shown
    assert b64(secret_file)[:60] not in reader.get(f"{link}?file").text
    owner.post(f"/links/{link_id}/revoke/")
    assert reader.get(link + picture).status_code == 404


def test_no_view_is_a_screen_of_base64_and_the_exact_bytes_stay_exact(owner):
    session, picture = opened(owner, image(url_of(png(100, 100)))), png(100, 100)
    owner.save(session, provider="simulator", model="simulator", pace="instant")
    [imported] = owner.run_ids(session)
    run_id = owner.run(session, "Thanks.", after=imported)
    wire = f"{session}wire/?round={run_id}.0&view="
    views = [wire + view for view in ("twin", "request", "code", "code&language=curl", "setup")]
    for path in (*views, session, "/sessions/?q=Look", f"/compare/?run={imported}&run={run_id}"):
        assert b64(picture)[100:200] not in owner.get(path).text, path
    assert "Chat Completions it can return only text" in owner.reads(views[0])
    for view in ("request", "code", "twin&side=responses"):
        assert url_of(picture) in owner.get(f"{wire}{view}&raw").text
    offline = offline_text(owner, owner.preview(session))
    assert offline.count(b64(picture)[100:200]) == 1
    assert f'<img src="{url_of(picture)}"' in offline
