"""The configuration in docs/deploying.md, as it stands there."""

import re
import ssl
import subprocess

import httpx2
from websockets.sync.client import connect

from tests.cluster.conftest import free_port, is_listening
from tests.person import eventually, frames_until
from tests.server import ROOT, command
from tests.shared import program


def test_the_documented_proxy_carries_pages_and_sockets_over_tls(start_server, tmp_path):
    nginx, port = program("nginx", "/usr/sbin/nginx"), free_port()
    public, own_port = f"https://localhost:{port}", free_port()
    server = start_server(port=own_port, PLAYGROUND_URL=public)
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(
        [program("openssl"), "req", "-x509", "-nodes", "-keyout", "key.pem", "-out", "cert.pem", *subject],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    documented = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs" / "deploying.md").read_text("utf-8"), re.DOTALL
    )[1]
    documented = re.sub(r"(\s+server 127.0.0.1:\d+;)+", f" server 127.0.0.1:{own_port};", documented)
    documented = documented.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        "/etc/playground", str(tmp_path)
    )
    scratch = " ".join(
        f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch} {documented} }}"
    )
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    try:
        eventually(lambda: is_listening(port))
        trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
        client = httpx2.Client(verify=trust, follow_redirects=True, trust_env=False)
        page = client.get(server.link)
        assert [cookie.secure for cookie in client.cookies.jar] == [True]
        assert "strict-transport-security" in page.headers
        headers = {"X-CSRFToken": re.search(r'"X-CSRFToken": "(\w+)"', page.text)[1], "Origin": public}
        cookie = {"Cookie": "; ".join(map("=".join, client.cookies.items()))}
        with connect(
            f"{page.url}live/".replace("https", "wss"),
            ssl=trust,
            origin=public,
            additional_headers=cookie,
            proxy=None,
        ) as socket:
            assert client.post(
                f"{page.url}run/", data={"message": "Weather in Oslo?"}, headers=headers
            ).is_success
            assert "Oslo" in frames_until(socket, "status complete")
    finally:
        proxy.terminate()
        proxy.wait()


def test_djangos_deployment_check_is_clean(tmp_path):
    done = command(
        "check",
        "--deploy",
        "--fail-level",
        "WARNING",
        PLAYGROUND_URL="https://playground.example",
        PLAYGROUND_DATA_DIR=tmp_path,
    )
    assert (done.returncode, done.stderr) == (0, "")
