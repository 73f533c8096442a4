"""Someone who uses the server through its forms and sockets, with no browser."""

import html
import json
import re
import secrets
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.expanded import expanded

PASSWORD = "correct horse battery"


def eventually(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.05)
    return found


def words(page):
    """What a page says, with one space in place of any tags and whitespace."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


class Person:
    def __init__(self, server, signed_in=True):
        self.server, self.http = server, server.client(signed_in)

    def on(self, server):
        """The same person, at another process."""
        twin = Person(server, signed_in=False)
        twin.http.headers.update(self.http.headers)
        twin.http.cookies.update(dict(self.http.cookies))
        return twin

    def get(self, path):
        return self.http.get(path)

    def reads(self, path):
        return words(self.get(path).text)

    def post(self, path, expect=None, files=None, **fields):
        response = self.http.post(path, data=fields, files=files)
        assert response.status_code == expect if expect else response.is_success, (
            response.status_code,
            response.text[:500],
        )
        return response

    def submit(self, path, **fields):
        """A plain form, by someone who may not be signed in yet."""
        token = re.search(r'csrfmiddlewaretoken"\s+value="(\w+)"', self.get(path).text)[1]
        response = self.http.post(path, data={"csrfmiddlewaretoken": token, **fields})
        if found := re.search(r'"X-CSRFToken": "(\w+)"', response.text):
            self.http.headers["X-CSRFToken"] = found[1]
        return response

    def invite(self, role="member", **options):
        self.post("/team/invites/", role=role, **options)
        return re.search(r"/join/[\w-]+/", self.get("/team/").text)[0]

    def bring_in(self, role="member"):
        newcomer = Person(self.server, signed_in=False)
        newcomer.name = f"{role}-{secrets.token_hex(3)}"
        assert newcomer.submit(self.invite(role), name=newcomer.name, password=PASSWORD).is_success
        newcomer.id = re.search(
            rf"{newcomer.name}</strong>.*?/team/people/(\d+)/", self.get("/team/").text, re.DOTALL
        )[1]
        return newcomer

    def new_session(self, starter="weather", **setup):
        session = self.post("/sessions/new/", starter=starter).url.path
        self.save(session, **{"pace": "instant", **setup})
        return session

    def save(self, session, **setup):
        return self.post(f"{session}save/", overwrite=1, **setup)

    def edit_tool(self, session, **fields):
        return self.post(f"{session}tools/get-weather/save/", overwrite=1, **fields)

    def add_provider(self, base_url, **fields):
        self.post(
            "/providers/add/custom/", name="Stand-in", base_url=base_url, default_model="small", **fields
        )
        return re.findall(r'href="/providers/(\d+)/"', self.get("/providers/").text)[-1]

    def start(self, session, message="What's the weather in Tokyo and Paris?", **fields):
        assert "HX-Replace-Url" in self.post(f"{session}run/", message=message, **fields).headers
        return self.run_ids(session)[-1]

    def run(self, session, *message, until="complete", **fields):
        run_id = self.start(session, *message, **fields)
        self.wait(session, until)
        return run_id

    def run_ids(self, session):
        listed = self.get(f"/sessions/?session={session.split('/')[2]}").text
        return sorted(map(int, re.findall(r'name="run"\s+value="(\d+)"', listed)))

    def status(self, session):
        return re.search(r'data-status="(\w*)"', self.get(session).text)[1]

    def wait(self, session, status):
        eventually(lambda: self.status(session) != "running")
        assert self.status(session) == status

    def export(self, session):
        return expanded(self.get(f"{session}export/").content)

    def import_file(self, content, expect=None):
        response = self.post(
            "/sessions/import/",
            expect,
            files={"file": content if isinstance(content, bytes) else json.dumps(content).encode()},
        )
        return response.text if expect else response.headers["HX-Redirect"]

    def preview(self, session):
        after = self.run_ids(session)[-1:]
        return self.post(f"{session}share/", after=after).headers["HX-Redirect"]

    def share(self, session, **options):
        """The link's path and its id."""
        links = self.post(f"{self.preview(session)}link/", **options).text
        return re.search(r"/s/[\w-]+/", links)[0], re.search(r'id="link-(\d+)"', links)[1]

    @contextmanager
    def watch(self, path, query="", **options):
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())}
        url = f"{self.server.url.replace('http', 'ws')}{path}live/{query}"
        with connect(
            url, origin=self.server.url, additional_headers=cookie, proxy=None, max_size=None, **options
        ) as socket:
            yield socket


def stranger(server):
    return Person(server, signed_in=False)


def frames_until(socket, text):
    frames = ""
    while text not in frames:
        frames += socket.recv(30)
    return frames
