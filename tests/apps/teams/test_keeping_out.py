import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.person import PASSWORD, frames_until, stranger


def join(owner, invite, name):
    person = stranger(owner.server)
    assert person.submit(invite, name=name, password=PASSWORD).is_success
    return re.search(rf"{name}</strong>.*?/team/people/(\d+)/", owner.get("/team/").text, re.DOTALL)[1]


def reset_link(admin, person):
    return re.search(r"/enter/[^\"]+", admin.post(f"/team/people/{person.id}/reset/").text)[0]


@pytest.mark.parametrize(("action", "fields"), [("remove", {}), ("role", {"role": "learner"})])
def test_the_invite_that_someone_joined_by_does_not_give_back_what_they_lost(owner, server, action, fields):
    used, other = owner.invite(seats=5), owner.invite(seats=5)
    join(owner, other, "Other")
    owner.post(f"/team/people/{join(owner, used, 'Leaver')}/{action}/", **fields)
    page = owner.get("/team/").text
    assert "have been replaced" in page
    [renewed] = set(re.findall(r"/join/[\w-]+/", page)) - {other}
    assert [stranger(server).get(path).status_code for path in (used, other, renewed)] == [404, 200, 200]


@pytest.mark.parametrize(("action", "fields"), [("remove", {}), ("role", {"role": "learner"})])
def test_a_former_admin_cannot_use_the_links_they_saw(owner, server, action, fields):
    admin, member = owner.bring_in("admin"), owner.bring_in()
    invite, link = owner.invite(seats=5), reset_link(admin, member)
    owner.post(f"/team/people/{admin.id}/{action}/", **fields)
    assert stranger(server).get(invite).status_code == 404
    assert stranger(server).get(link).url.path == "/sign-in/"


def test_a_reset_link_ends_a_lockout(owner, server):
    member = owner.bring_in()
    for _ in range(6):
        refusal = stranger(server).submit("/sign-in/", name=member.name, password="guess")
    assert "Too many" in refusal.text
    again = stranger(server)
    again.submit(reset_link(owner, member))
    again.post("/account/", name=member.name, password="another long phrase")
    assert stranger(server).submit("/sign-in/", name=member.name, password="another long phrase").is_success


def test_the_team_shelf_is_closed_to_a_learner(owner):
    learner, member, session = owner.bring_in("learner"), owner.bring_in(), owner.new_session()
    owner.post(f"{session}rename/", title="For members")
    link, _id = owner.share(session, audience="shelf", live=1)
    assert ("For members" in member.reads("/shelf/"), link in learner.get("/shelf/").text) == (True, False)
    assert [learner.get(path).status_code for path in (link, f"{link}?file")] == [403, 403]
    learner.post(f"{link}fork/", expect=403)
    with pytest.raises(InvalidStatus), learner.watch(link):
        pass
    learner.post(f"{learner.preview(learner.new_session())}link/", expect=422, audience="shelf")
    assert learner.get(owner.share(session, audience="members")[0]).is_success
    with member.watch(link) as socket:
        owner.post(f"/team/people/{member.id}/role/", role="learner")
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "never")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"seats": "0"}, "Seats: "), ({"days": "soon"}, "Days valid: "), ({"role": "owner"}, "Choose a role")],
)
def test_a_bad_invite_names_the_field(owner, fields, cause):
    assert cause in owner.post("/team/invites/", expect=422, **{"role": "member", **fields}).text
