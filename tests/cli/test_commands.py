import json
import socket
import stat

import pytest

from tests.server import ROOT, as_process, command
from tests.shared import cases
from tests.standin import calls, fails, says


def written(folder, name, key, tmp_path):
    found = [param.values[0] for param in cases(folder)]
    paths = [tmp_path / f"{name}{index}" for index in range(len(found))]
    for path, case in zip(paths, found, strict=True):
        path.write_bytes((case[key] if isinstance(case[key], str) else json.dumps(case[key])).encode())
    return found, paths


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_assemble_prints_a_line_for_each_file_even_a_bad_one(tmp_path):
    found, paths = written("streams", "stream", "sse", tmp_path)
    done = command("assemble", "--json", tmp_path / "absent", *paths, PLAYGROUND_DATA_DIR=tmp_path / "data")
    first, *rest = lines(done)
    assert (done.returncode, "error" in first, "absent" in done.stderr) == (2, True, True)
    assert rest == [{key: case["expect"][key] for key in ("text", "calls", "outcome")} for case in found]
    assert not (tmp_path / "data").exists()


def test_doctor_gives_each_request_and_schema_its_verdict_and_place(tmp_path):
    requests, request_paths = written("requests", "request", "body", tmp_path)
    schemas, schema_paths = written("schemas", "schema", "schema", tmp_path)
    done = command("doctor", "--json", *request_paths, *schema_paths)
    assert done.returncode == 1
    for case, verdict in zip(requests + schemas, lines(done), strict=True):
        expect = case["expect"]
        places = expect["at"] if "strict_ok" in expect else [expect["at"]] * (not expect["accepted"])
        errors = [finding["at"] for finding in verdict["findings"] if finding["severity"] == "error"]
        assert verdict["accepted"] == (not places)
        assert all(any(at.startswith(place) for at in errors) for place in places)


def test_fix_prints_the_repaired_schema_or_says_what_it_could_not_repair():
    done = command(
        "doctor", "--fix", "-", stdin='{"type": "object", "properties": {"a": {"type": "string"}}}'
    )
    assert (done.returncode, json.loads(done.stdout)["properties"]["a"]["type"]) == (0, ["string", "null"])
    dictionary = {
        "type": "object",
        "properties": {"a": {"type": "object", "additionalProperties": {"type": "string"}}},
    }
    done = command("doctor", "--fix", "-", stdin=json.dumps(dictionary))
    assert (done.returncode, "not repaired" in done.stderr) == (1, True)


def test_convert_prints_the_other_format_and_says_what_it_left_out():
    body = {"model": "m", "input": "Hi", "tools": [{"type": "web_search"}]}
    done = command("convert", "--to", "chat", "--json", "-", stdin=json.dumps(body))
    assert lines(done)[0]["messages"] == [{"role": "user", "content": "Hi"}]
    assert (done.returncode, "web_search" in done.stderr) == (0, True)


TOOL = {"name": "get_weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
CHAT = {
    "model": "m",
    "messages": [{"role": "user", "content": "Weather in Oslo?"}],
    "tools": [{"type": "function", "function": TOOL}],
}


def test_run_uses_the_simulator_and_labels_its_results_as_suggested():
    done = command("run", "-", stdin=json.dumps(CHAT))
    assert done.returncode == 0
    assert all(text in done.stdout for text in ("not a model", "Round 2", "suggested value", "Oslo"))


def test_run_sends_the_body_as_it_is_to_the_environments_provider(stand_in):
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("Cold."), fails(429))
    done = command("run", "--json", "-", stdin=json.dumps(CHAT), OPENAI_BASE_URL=stand_in.url)
    [result] = lines(done)
    assert (result["outcome"], result["text"], result["rounds"][0]["calls"][0]["source"]) == (
        "complete",
        "Cold.",
        "suggested",
    )
    assert stand_in.bodies[0] == CHAT
    failed = command("run", "-", stdin=json.dumps(CHAT), OPENAI_BASE_URL=stand_in.url)
    assert (failed.returncode, "Rate limit" in failed.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (["assemble", "-"], "".join(says("Hello").pieces)),
        (["check-provider", "--endpoint", "chat"], ""),
        (["convert", "--to", "responses", "-"], json.dumps(CHAT)),
        (["doctor", "-"], json.dumps(CHAT)),
        (["run", "-"], json.dumps(CHAT)),
        (["trial", "--repeat", "1", "-"], json.dumps(CHAT)),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_command_works_alone_and_leaves_no_data_folder(arguments, text, tmp_path):
    """Other tests run these in their own process, where Django is already set up."""
    done = as_process(*arguments, "--json", stdin=text, PLAYGROUND_DATA_DIR=tmp_path / "data")
    assert (done.returncode, len(lines(done)), (tmp_path / "data").exists()) == (0, 1, False), done.stderr


@pytest.mark.parametrize("name", ["run", "assemble", "doctor"])
def test_unusable_input_exits_with_2_and_names_the_cause(name, tmp_path):
    (tmp_path / "wide").write_bytes('{"a": 1}'.encode("utf-16"))
    done = command(name, tmp_path / "wide")
    assert (done.returncode, done.stdout, "not UTF-8" in done.stderr) == (2, "", True)


def test_a_busy_port_gets_a_clear_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = command("serve", "--port", busy.getsockname()[1], PLAYGROUND_DATA_DIR=tmp_path)
    assert (done.returncode, "already in use" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_the_data_folder_is_private_and_serves_one_server(start_server):
    server = start_server()
    data = server.folder / "data"
    assert {stat.S_IMODE(path.stat().st_mode) for path in data.glob("*.key")} == {0o600}
    assert stat.S_IMODE(data.stat().st_mode) == 0o700
    done = command("serve", "--port", 0, PLAYGROUND_DATA_DIR=data)
    assert (done.returncode, "Another server" in done.stderr) == (2, True)
    link = command("link", "--port", server.port, PLAYGROUND_DATA_DIR=data).stdout.strip()
    assert "/sessions/" in str(server.client(signed_in=False).get(link).url)


def test_the_version_is_the_changelogs_newest():
    version = command("--version").stdout.split()[1]
    assert (ROOT / "CHANGELOG.md").read_text("utf-8").split("## ")[1].startswith(version)
