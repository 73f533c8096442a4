import re

import openai
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect


def test_a_foreign_host_a_missing_token_and_a_huge_body_are_refused(server):
    client = server.client()
    assert client.get("/sessions/", headers={"Host": "other.example"}).status_code == 400
    assert client.post("/sessions/new/", headers={"X-CSRFToken": ""}).status_code == 403
    assert client.post("/sessions/new/", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert client.post("/doctor/check/", content=b"x" * 17 * 2**20).status_code == 413


def test_a_socket_needs_the_owners_cookie_and_this_origin(server):
    client = server.client()
    url = str(client.get("/").url).replace("http", "ws") + "live/"
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
    with connect(url, origin=server.url, additional_headers=cookie, proxy=None) as socket:
        assert "setup" in socket.recv(5)
    for origin, headers in ((server.url, {}), ("http://127.0.0.1:1", cookie), (None, cookie)):
        with pytest.raises(InvalidStatus, match="403"):
            connect(url, origin=origin, additional_headers=headers, proxy=None)


def test_a_wrong_link_signs_nobody_in(server):
    page = server.client(signed_in=False).get(server.link[:-3] + "xx/")
    assert page.url.path == "/sign-in/"
    assert "script-src" not in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]


def test_the_official_sdk_uses_the_simulator_with_the_token_and_its_state_outlives_a_restart(start_server):
    server = start_server()
    token = re.search(r"sim-\w+", server.client().get("/providers/").text)[0]
    sdk = openai.OpenAI(base_url=f"{server.url}/simulator/v1/", api_key=token, max_retries=0)
    tools = [{"type": "function", "name": "get_time", "parameters": {"type": "object", "properties": {}}}]
    with sdk.responses.stream(model="simulator", input="What time is it?", tools=tools) as stream:
        first = stream.get_final_response()
    server.restart()
    result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "half past nine"}
    assert (
        "half past nine"
        in sdk.responses.create(
            model="simulator", previous_response_id=first.id, input=[result], tools=tools
        ).output_text
    )
    with pytest.raises(openai.AuthenticationError):
        sdk.with_options(api_key="sim-wrong").models.list()
