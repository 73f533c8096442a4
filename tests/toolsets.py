"""A request whose tools are in namespaces, two of which have a tool named get."""

import json

from playground.core.loop.from_request import setup_from
from playground.core.loop.source_setups import MockSetup
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import read_request

SEARCH = {"type": "tool_search"}
CLIENT_SEARCH = {
    "type": "tool_search",
    "execution": "client",
    "description": "Find tools.",
    "parameters": {
        "type": "object",
        "properties": {"queries": {"type": "array", "items": {"type": "string"}}},
        "required": ["queries"],
        "additionalProperties": False,
    },
}
INVOICE = "Get invoice INV-2041."


def function(name, description, field, **more):
    parameters = {
        "type": "object",
        "properties": {field: {"type": "string"}},
        "required": [field],
        "additionalProperties": False,
    }
    return {
        "type": "function",
        "name": name,
        "description": description,
        "parameters": parameters,
        "strict": True,
        **more,
    }


def toolset(search=None):
    """With a search, every tool but get_time is deferred."""
    more = {"defer_loading": True} if search else {}
    orders = [
        function("get", "Get an order.", "order_id", **more),
        function("cancel_order", "Cancel an order.", "order_id", **more),
    ]
    billing = [function("get", "Get an invoice.", "invoice_id", **more)]
    return [
        {"type": "namespace", "name": "orders", "description": "Orders.", "tools": orders},
        *([search] if search else []),
        {"type": "namespace", "name": "billing", "description": "Invoices.", "tools": billing},
        function("get_weather", "Get the weather in a city.", "city", **more),
        function("get_time", "Get the time in a city.", "city"),
    ]


def shop(search=None, **changes):
    """Each tool answers with its full name."""
    setup = setup_from(
        read_request({"model": "m", "tools": toolset(search)}, Origin("responses")), "responses"
    )
    for tool in setup.callable_tools:
        tool.source = MockSetup(json.dumps({"by": tool.full_name}))
    vars(setup).update(changes)
    return setup
