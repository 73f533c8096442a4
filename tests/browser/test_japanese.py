from contextlib import closing

import pytest
from playwright.sync_api import expect


@pytest.fixture
def reader(visit, server):
    """The owner with a Japanese browser, in a new weather session."""
    owner = visit(server.link, locale="ja-JP")
    owner.start("天気")
    return owner


def test_the_browsers_language_is_followed_until_the_switch_chooses_another(reader):
    session = reader.page.url
    expect(reader.page.locator("html")).to_have_attribute("lang", "ja")
    reader.follow("English")
    expect(reader.role("button", "Run")).to_be_visible()
    assert reader.page.url == session
    reader.go("/sessions/?deleted")
    expect(reader.role("heading", "Deleted sessions")).to_be_visible()
    reader.follow("日本語")
    expect(reader.role("heading", "削除済みのセッション")).to_be_visible()


def test_the_switch_needs_no_account_and_stores_nothing(server):
    with server.client(signed_in=False) as stranger:
        page = stranger.get("/language/ja/", params={"next": "/healthz"})
        assert (page.url.path, dict(stranger.cookies)) == ("/healthz", {"playground_language": "ja"})
        assert "ページが見つかりません" in stranger.get("/language/xx/").text
    with closing(server.database()) as connection:
        assert connection.execute("select count(*) from django_session").fetchone() == (0,)


@pytest.mark.parametrize(
    "elsewhere", ["https://example.test/", "//example.test/", "/\\example.test", "x", ""]
)
def test_the_switch_never_leads_to_another_site(server, elsewhere):
    with server.client(signed_in=False) as stranger:
        answer = stranger.get("/language/ja/", params={"next": elsewhere}, follow_redirects=False)
    assert answer.headers["location"] == "/"


def test_the_switch_fits_the_workbench_of_a_phone(reader):
    reader.page.set_viewport_size({"width": 390, "height": 800})
    expect(reader.role("link", "English")).to_be_in_viewport(ratio=1)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 390


def test_one_run_streams_to_each_watcher_in_their_own_language(reader, visit, server):
    english = visit(server.link)
    english.page.goto(reader.page.url)
    reader.field("メッセージ").fill("東京の天気は？")
    reader.run(button="実行", until="完了")
    expect(reader.role("heading", "ラウンド 2")).to_be_visible()
    reader.sees("21", ".answer")
    expect(english.role("heading", "Round 2")).to_be_visible()


def test_a_finding_and_its_repair_are_in_japanese(reader):
    reader.follow("ドクター")
    reader.field("検査するテキスト").fill(
        '{"model": "m", "input": "Hi", "tools": [{"type": "function", "function": {"name": "f"}}]}'
    )
    reader.sees('Responses では "function" で包みません。')
    reader.sees('フィールドを "function" の外に出す')


def test_enter_that_confirms_a_conversion_does_not_send(reader):
    message = reader.field("メッセージ")
    message.fill("")
    keyboard = reader.page.context.new_cdp_session(reader.page)
    keyboard.send("Input.imeSetComposition", {"text": "とうきょう", "selectionStart": 5, "selectionEnd": 5})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    keyboard.send("Input.insertText", {"text": "東京"})
    # Safari has ended the composition by the time that its Enter arrives.
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    keyboard.send("Input.insertText", {"text": "の天気は？"})
    expect(message).to_have_value("東京の天気は？")
    message.press("Enter")
    reader.waits_for("完了")
    expect(reader.page.locator(".turn")).to_have_count(1)
    reader.sees("東京の天気は？", ".turn")
