"""In version 1, a tool held the fields of every kind of result source side by side.

Lesson files may still be written so. What is not shaped like a tool is left for its reader to refuse.
"""

from typing import Any

from playground.core.jsontext import Json, without

# By kind of source: each field of version 1, with its new name and its default.
_FIELDS: dict[str, dict[str, tuple[str, Any]]] = {
    "mock": {"mock": ("result", ""), "mock_format": ("format", "json"), "cases": ("cases", [])},
    "python": {"code": ("code", "")},
    "http": {
        "http_url": ("url", ""),
        "http_method": ("method", "GET"),
        "http_body": ("body", ""),
        "http_body_format": ("body_format", "json"),
        "http_secret": ("secret", ""),
    },
    "mcp": {"http_url": ("url", ""), "mcp_name": ("name", ""), "http_secret": ("secret", "")},
}
_MOVED = {name for fields in _FIELDS.values() for name in fields}


def setup(value: Any) -> Any:
    if not isinstance(value, dict) or not isinstance(value.get("tools"), list):
        return value
    return value | {"tools": [tool(each) for each in value["tools"]]}


def tool(value: Any) -> Any:
    if not isinstance(value, dict) or "other_sources" in value:
        return value
    if not isinstance(in_use := value.get("source", "ask"), str):
        return value
    # HTTP and MCP shared one address and its headers, which now go to one of them.
    addressed = "mcp" if in_use == "mcp" or (in_use != "http" and value.get("mcp_name")) else "http"
    unaddressed = without(value, "http_url", "http_secret")
    typed = {kind: _typed(value if kind == addressed else unaddressed, kind) for kind in _FIELDS}
    return without(value, *_MOVED) | {
        "source": {"kind": in_use, **typed.pop(in_use, {})},
        "other_sources": [{"kind": kind, **fields} for kind, fields in sorted(typed.items()) if fields],
    }


def _typed(value: Json, kind: str) -> Json:
    return {
        new: value[old] for old, (new, default) in _FIELDS[kind].items() if value.get(old, default) != default
    }
