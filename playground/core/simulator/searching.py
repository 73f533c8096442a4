"""Tool search. The matching rules pick among all tools; a deferred one is called once it is loaded.

On the server, the search and the call are in one reply. A client's search ends the reply, and the next
request says what was found.
"""

from collections.abc import Callable
from dataclasses import replace

from playground.core.jsontext import Json, as_object
from playground.core.simulator.filling import Filler
from playground.core.simulator.guesses import Sources
from playground.core.simulator.mentions import Mention
from playground.core.simulator.reply import PlannedSearch, SimulatedReply
from playground.core.simulator.situation import Situation
from playground.core.wire.conversation import Opaque, Request, ToolChoice, ToolDefinition
from playground.core.wire.namespaces import every_tool, loaded_tools

_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


def plan_with_search(request: Request, plan_for: Callable[[Request], SimulatedReply]) -> SimulatedReply:
    plan, search = plan_for(request), _search_tool(request)
    if search is None or search.get("execution") != "client":
        return with_server_search(plan, request)
    turn, waiting = Situation(request), _not_loaded(request)
    if turn.searched:
        found = [tool for key, tool in turn.tools.items() if key not in waiting]
        return plan_for(replace(request, tools=tuple(found))) if waiting else plan
    # A client may hold tools that the request does not list, so it is asked when no listed one fits.
    at_a_loss = not (plan.calls or plan.refused or plan.cut_off or turn.outcomes) and _is_free(request)
    if at_a_loss or any(call.name in waiting for call in plan.calls):
        return SimulatedReply(search=PlannedSearch(_query(search, turn), by_client=True))
    return plan


def with_server_search(plan: SimulatedReply, request: Request) -> SimulatedReply:
    """A namespace is loaded whole."""
    search = _search_tool(request)
    if search is None or search.get("execution") == "client":
        return plan
    waiting = _not_loaded(request)
    paths = list(dict.fromkeys(waiting[call.name].called_in for call in plan.calls if call.name in waiting))
    found = tuple(tool for tool in waiting.values() if tool.called_in in paths)
    return replace(plan, search=PlannedSearch({"paths": paths}, found)) if paths else plan


def _search_tool(request: Request) -> Json | None:
    hosted = (tool for tool in request.tools if isinstance(tool, Opaque))
    return next((tool.extra for tool in hosted if tool.label == "tool_search"), None)


def _not_loaded(request: Request) -> dict[str, ToolDefinition]:
    loaded = {tool.full_name for tool in loaded_tools(request.items)}
    return {key: tool for key, tool in every_tool(request).items() if tool.deferred and key not in loaded}


def _is_free(request: Request) -> bool:
    choice = request.tool_choice
    return not isinstance(choice, ToolChoice) or (choice.mode != "none" and not choice.tools)


def _query(search: Json, turn: Situation) -> Json:
    """The whole message is what is searched for."""
    said = turn.said
    sources = Sources(said, [Mention("quote", said.whole, 0, len(said.text))])
    schema = {"type": "object"} | (as_object(search.get("parameters")) or _QUERY)
    return as_object(Filler(schema, "tool_search", sources).fill()[0])
