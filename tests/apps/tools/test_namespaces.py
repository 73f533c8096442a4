import json
import re

import pytest

from tests.toolsets import CLIENT_SEARCH, INVOICE, SEARCH, toolset


def tools_of(owner, session):
    tools = owner.export(session)["setup"]["tools"]
    return {".".join(filter(None, (tool.get("namespace"), tool["name"]))): tool for tool in tools}


def edit(owner, session, tool, **fields):
    return owner.post(
        f"{session}tools/{tools_of(owner, session)[tool]['key']}/save/", overwrite=1, **fields
    ).text


def pasted(owner, tools):
    session = owner.new_session("", endpoint="responses")
    owner.post(f"{session}tools/add/", paste=json.dumps(tools))
    return session


def opened(owner, tools):
    body = {"model": "simulator", "input": INVOICE, "tools": tools}
    return owner.post("/doctor/open/", text=json.dumps(body)).headers["HX-Redirect"]


def imported(owner, tools):
    return owner.import_file(owner.get(f"{opened(owner, tools)}export/").content)


def first_round(owner, session):
    return owner.export(session)["runs"][-1]["rounds"][0]


@pytest.mark.parametrize("arrive", [pasted, opened, imported])
@pytest.mark.parametrize("search", [SEARCH, CLIENT_SEARCH])
def test_tools_are_sent_as_they_arrived(owner, arrive, search):
    session = arrive(owner, toolset(search))
    owner.save(session, pace="instant")
    owner.run(session, INVOICE, until="waiting")
    assert json.loads(first_round(owner, session)["request"])["tools"] == toolset(search)


def test_pasting_again_numbers_only_what_is_taken_and_adds_no_second_search(owner):
    session = pasted(owner, toolset(SEARCH)[:2])
    owner.post(f"{session}tools/add/", paste=json.dumps(toolset(SEARCH)[:3]))
    assert list(tools_of(owner, session)) == [
        *("orders.get", "orders.cancel_order", "tool_search"),
        *("orders.get_2", "orders.cancel_order_2", "billing.get"),
    ]


def test_a_namespace_has_one_description(owner):
    session = pasted(owner, toolset())
    edit(
        owner,
        session,
        "orders.get",
        namespace="orders",
        described_namespace="orders",
        namespace_description="New.",
    )
    edit(
        owner,
        session,
        "billing.get",
        name="invoice",
        namespace="orders",
        described_namespace="billing",
        namespace_description="Invoices.",
    )
    tools = tools_of(owner, session).values()
    assert [tool["namespace_description"] for tool in tools if tool.get("namespace")] == ["New."] * 3


def test_the_library_keeps_both_gets_with_their_namespaces(owner):
    session = pasted(owner, toolset(SEARCH))
    for name in ("orders.get", "billing.get"):
        assert "It is in your library." in edit(owner, session, name, shelve=1)
    other = owner.new_session("")
    for entry in re.findall(r'"library": "?(\d+)', owner.get(f"{other}tools/").text):
        owner.post(f"{other}tools/add/", library=entry)
    added = {
        name: (tool["namespace_description"], tool["deferred"])
        for name, tool in tools_of(owner, other).items()
    }
    assert added == {"orders.get": ("Orders.", True), "billing.get": ("Invoices.", True)}


def test_deferred_tools_and_their_search_are_repaired_with_one_press(owner):
    session = pasted(owner, toolset())

    def repair(rule):
        owner.save(session, fix=re.search(rf'data-fix="({rule}[^"]*)"', owner.get(session).text)[1])
        return [
            tool.get("enabled", True)
            for tool in tools_of(owner, session).values()
            if tool.get("kind") == "hosted"
        ]

    assert "Add a tool_search tool" in edit(owner, session, "billing.get", deferred=1)
    assert repair("deferred-without-search") == [True]
    edit(owner, session, "billing.get", deferred="")
    assert repair("search-without-deferred") == [False]
    assert "Add a tool_search tool" not in edit(owner, session, "billing.get", deferred=1, add_search=1)
    assert tools_of(owner, session)["tool_search"].get("enabled", True)


def test_a_fault_inside_a_namespace_is_repaired_in_its_own_tool(owner):
    session = pasted(owner, toolset())
    edit(owner, session, "orders.cancel_order", name="cancel order")
    assert "orders.cancel order : " in owner.reads(session).replace("order:", "order :")
    owner.save(session, fix=re.search(r'data-fix="([^"]*)"', owner.get(session).text)[1])
    assert list(tools_of(owner, session))[:3] == ["orders.get", "orders.cancel_order", "billing.get"]


def test_history_is_searched_by_a_tools_full_name(owner):
    session = pasted(owner, toolset())
    owner.run(session, INVOICE, until="waiting")
    assert session in owner.get("/sessions/?q=billing.get").text
    assert session not in owner.get("/sessions/?q=orders.get").text


def test_a_shared_setup_tells_tools_of_one_name_apart(owner):
    session = pasted(owner, toolset())
    owner.run(session, INVOICE, until="waiting")
    page = owner.get(owner.share(session)[0]).text
    assert {"orders.get", "billing.get"} <= set(re.findall(r"<summary>\s*<code>(.*?)</code>", page))


def test_a_round_folds_a_long_list_of_what_it_left_out(owner):
    session = pasted(owner, toolset(SEARCH))
    owner.save(session, endpoint="chat", pace="instant")
    owner.run(session, INVOICE, until="waiting")
    assert re.search(r"<summary>\s*4 things were not sent", owner.get(session).text)


def test_a_paste_has_one_line_for_the_notes_of_all_its_tools(owner):
    tools = [
        {"name": f"tool_{n}", "inputSchema": {"type": "object"}, "annotations": {"title": "A"}}
        for n in range(30)
    ]
    page = owner.post(f"{owner.new_session()}tools/preview/", paste=json.dumps(tools)).text
    assert re.search(r"<summary>Left out of tool_0: annotations\. <span[^>]*>and 29 more like it", page)
