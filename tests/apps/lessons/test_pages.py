import re

import pytest

from playground.apps.lessons.comparison import comparison_rows
from playground.core.wire.responses import write
from tests.apps.lessons.example import EXAMPLE
from tests.person import Person

TEAM_LESSON = """
title = "<script>Ours</script>"
summary = "One language only."
text = "Press [[Run]], not `[[Run]]`. <img src=x>"
beside = "doctor"
request = '{"model": "m", "input": "Hi"}'

[[steps]]
task = "Send it to Chat Completions."
hint = "Rename input."
rounds = [{ endpoint = "chat", status = 200 }]
"""
CHAT = '{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}'


def test_a_teams_lesson_is_done_by_a_learner_and_an_admin_sees_that(start_server, tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    for name, text in (("1-ours", TEAM_LESSON), ("2-oslo", EXAMPLE), ("3-bad", "title = ")):
        (folder / f"{name}.toml").write_text(text, "utf-8")
    server = start_server(PLAYGROUND_LESSONS_DIR=folder)
    owner = Person(server)
    learner = owner.bring_in("learner")

    assert "3-bad.toml : Not valid TOML" in owner.reads("/learn/")
    assert "3-bad" not in learner.get("/learn/").text
    unavailable = learner.get("/learn/bad/").text
    assert ("3-bad.toml" in unavailable, str(folder) in unavailable) == (True, False)
    assert "get_weather" in learner.get("/learn/oslo/").text

    page = learner.get("/learn/ours/").text
    assert '<b class="control">Run</b>, not <code>[[Run]]</code>. &lt;img' in page
    assert "<script>Ours" not in page
    assert "Lesson finished" in learner.post("/learn/ours/check/", text=CHAT).text
    assert "Lesson finished" not in owner.get("/learn/ours/").text

    server.restart()
    learner.post("/learn/ours/start-over/")
    assert "Lesson finished" not in learner.get("/learn/ours/").text
    table = owner.reads("/learn/progress/")
    assert (f"{learner.name} 1/15" in table, table.count("✓")) == (True, 1)
    assert learner.get("/learn/progress/").status_code == 404


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "nothing to examine"),
        ('{"messages": [', "a value should follow"),
        ('{"type": "object"}', "Only a whole request"),
        ('{"model": "m", "messages": 5}', "HTTP 400"),
        (CHAT[:-1] + ', "stream": true}', "[DONE]"),
    ],
)
def test_whatever_is_sent_beside_the_doctor_gets_an_answer(server, text, said):
    assert said in server.client().post("/learn/two-shapes/check/", data={"text": text}).text


def test_a_key_pasted_into_a_lesson_is_not_kept(server):
    owner = server.client()
    command = f"curl https://api.openai.com/v1/responses -H 'Authorization: Bearer sk-planted-0004-abcdefghij' -d '{CHAT}'"
    owner.post("/learn/ids/draft/", data={"text": command})
    page = owner.get("/learn/ids/").text
    assert ("curl https://api" in page, "sk-planted" in page) == (True, False)


def test_a_lesson_keeps_one_session_on_the_simulator_whatever_the_default_provider(
    server, stand_in, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", stand_in.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-environment-1")
    owner = server.client()

    def session():
        page = owner.get("/learn/parallel/").text
        assert re.findall(r'<option value="(\w+)" data-model', page) == ["simulator"]
        return re.search(r"/sessions/(\d+)/run/", page)[1]

    first = session()
    assert session() == first
    assert "Parallel calls" not in owner.get("/sessions/").text
    for _again in range(2):
        owner.post("/learn/parallel/start-over/").raise_for_status()
        assert session() != first


def test_the_comparison_follows_the_converter(monkeypatch):
    rows = {str(row.topic): row for row in comparison_rows()}
    assert all(row.responses and row.responses != row.chat for row in rows.values())
    assert rows["Token cap"].responses == '"max_output_tokens": 500'

    real = write.write_request
    monkeypatch.setattr(write, "write_request", lambda *given: real(*given) | {"store": True})
    assert '"store": true' in [row.responses for row in comparison_rows.__wrapped__()]
