from playwright.sync_api import expect

from tests.person import Person

REPEATED_IDS = """[...document.querySelectorAll("[id]")].map((one) => one.id)
  .filter((id, at, all) => all.indexOf(id) !== at)"""


def test_each_reset_link_is_copied_from_its_own_row_also_on_plain_http(user, server):
    people = [Person(server).bring_in() for _ in range(2)]
    user.page.add_init_script("delete Navigator.prototype.clipboard")
    user.go("/team/")
    rows = [user.page.get_by_role("listitem").filter(has_text=person.name) for person in people]
    for row in rows:
        row.get_by_role("button", name="Reset password").click()
        expect(row.get_by_label("Reset link")).to_be_visible()
    assert user.page.evaluate(REPEATED_IDS) == []
    for row in rows:
        row.get_by_role("button", name="Copy").click()
        expect(row.get_by_role("button", name="Copied")).to_be_visible()
        box = user.field("Page to land on")
        box.fill("")
        box.press("ControlOrMeta+v")
        expect(box).to_have_value(row.get_by_label("Reset link").input_value())


def test_a_role_changes_only_by_its_button(user, server):
    member = Person(server).bring_in()
    user.go("/team/")
    user.role("combobox", f"Role: {member.name}").press("ArrowDown")
    expect(user.role("combobox", f"Role: {member.name}")).to_have_value("admin")
    assert member.get("/team/").status_code == 404
    with user.page.expect_navigation():
        user.press(f"Change role: {member.name}")
    assert member.get("/team/").status_code == 200


def test_a_connection_test_is_forgotten_when_the_address_changes(user, stand_in):
    user.go("/providers/add/custom/")
    user.field("Name").fill("Mine")
    user.field("Base URL").fill(stand_in.url)
    user.press("Test connection")
    user.sees("Connected", "#tested")
    user.field("Base URL").fill(f"{stand_in.root}/other")
    expect(user.page.locator("#tested")).to_be_empty()
