import re
import secrets
from contextlib import closing


def join_as_learner(server):
    """A signed-in client, and the learner's name."""
    with closing(server.client()) as owner:
        owner.post("/team/invites/", data={"role": "learner", "seats": 1, "days": 1}).raise_for_status()
        link = re.search(r'value="[^"]*(/join/[^"]+)"', owner.get("/team/").text)[1]
    client, name = server.client(signed_in=False), f"Learner {secrets.token_hex(3)}"
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(link).text)[1]
    page = client.post(link, data={"name": name, "csrfmiddlewaretoken": token})
    client.headers["X-CSRFToken"] = re.search(r'"X-CSRFToken": "(\w+)"', page.text)[1]
    return client, name
