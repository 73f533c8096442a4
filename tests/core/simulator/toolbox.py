"""Tools as people write them, and a way to drive the planner through a whole turn."""

import json

from playground.core.simulator.deciding import plan_reply
from playground.core.simulator.reply import with_call_ids
from playground.core.wire.conversation import Call, Message, Request, Result, ToolDefinition

S, N, INT, B = {"type": "string"}, {"type": "number"}, {"type": "integer"}, {"type": "boolean"}
DATE, MOMENT = S | {"format": "date"}, S | {"format": "date-time"}


def enum(*options):
    return {"type": "string", "enum": list(options)}


def array(items):
    return {"type": "array", "items": items}


def nullable(node):
    return {"anyOf": [node, {"type": "null"}]}


def obj(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def tool(name, description, /, **properties):
    return ToolDefinition(name, description, obj(**properties), True)


TOOLS = (
    tool(
        "get_weather",
        "Get the current weather for a city.",
        city=S,
        unit=nullable(enum("celsius", "fahrenheit")),
    ),
    tool("get_forecast", "Weather forecast for the coming days.", location=S, days=INT | {"maximum": 14}),
    tool("get_time", "Current time in a time zone.", timezone=S),
    tool("calculate", "Evaluate a math expression.", expression=S),
    tool("web_search", "Search the web.", query=S, limit=nullable(INT)),
    tool("send_email", "Send an email.", to=S, subject=S, body=S),
    tool("get_customer", "Look up a customer by email.", email=S),
    tool("list_orders", "List a customer's orders.", customer_id=S, status=nullable(enum("open", "shipped"))),
    tool("get_order", "Get the status of an order.", order_id=S),
    tool("cancel_order", "Cancel an order.", order_id=S, reason=nullable(S)),
    tool("find_free_slots", "Find free slots in the calendar.", date=DATE, duration_minutes=INT),
    tool("book_meeting", "Book a meeting.", title=S, start=MOMENT, attendees=array(S)),
    tool("convert_currency", "Convert money.", amount=N, from_currency=S, to_currency=S),
    tool("translate_text", "Translate text.", text=S, target_language=S),
    tool("get_stock_price", "Latest share price.", ticker=S),
    tool("search_flights", "Search flights.", origin=S, destination=S, date=DATE, passengers=INT),
    tool("set_light", "Control the lights.", room=enum("kitchen", "bedroom", "living_room"), on=B),
    tool("create_reminder", "Create a reminder.", text=S, when=MOMENT),
    tool("create_ticket", "Open a support ticket.", title=S, priority=enum("low", "medium", "high")),
    tool("read_file", "Read a file.", path=S),
    tool("add_to_cart", "Add products to the cart.", items=array(obj(product=S, quantity=INT))),
    tool("add_groceries", "Add to the grocery list.", items=array(S)),
    tool("reserve_table", "Reserve a restaurant table.", restaurant=S, party_size=INT, time=S),
    tool("run_sql", "Run a SQL query on the database.", query=S),
    tool("play_music", "Play a song.", song=S, artist=nullable(S)),
    tool("get_horoscope", "Today's horoscope for a star sign.", sign=S),
    tool("fetch_page", "Fetch a URL.", url=S),
    tool("set_timer", "Start a timer.", seconds=INT),
    tool("leave_balance", "社員の有給休暇の残日数を返します。", employee_name=S),
    tool("roll_dice", "Roll dice.", sides=INT, count=INT),
)
RESULTS = {
    "get_weather": {"temperature_c": 21, "conditions": "sunny"},
    "get_customer": {"id": "cus_42", "name": "Ann Lee"},
    "list_orders": {"orders": [{"id": "A-1", "total": 30}, {"id": "A-2", "total": 12.5}]},
    "find_free_slots": {"slots": ["2027-03-02T14:00:00Z", "2027-03-02T16:00:00Z"]},
}


def converse(*messages, tools=TOOLS, results=RESULTS, **settings):
    """The rounds of calls for the last message, as (name, arguments), and the answer to it."""
    items = []
    for message in messages:
        items.append(Message("user", message))
        rounds = []
        while True:
            request = Request(
                instructions="Today is 2027-03-01.", items=tuple(items), tools=tools, **settings
            )
            plan = with_call_ids(plan_reply(request), request)
            if not plan.calls:
                break
            rounds.append([(call.name, json.loads(call.arguments)) for call in plan.calls])
            assert len(rounds) < 10
            items += [Call(call.call_id, call.name, call.arguments) for call in plan.calls]
            items += [Result(call.call_id, json.dumps(results.get(call.name, "done"))) for call in plan.calls]
        items.append(Message("assistant", plan.text))
    return rounds, plan.text
