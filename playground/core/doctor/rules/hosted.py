"""The keys of hosted tools. A test holds the table to the installed SDK."""

from playground.core.doctor.edits import Path, removing, renaming
from playground.core.doctor.rules.faults import (
    Findings,
    check_among,
    check_type,
    closest,
    error,
    missing_parameter,
    quoted,
    warning,
)
from playground.core.doctor.shapes import KINDS
from playground.core.doctor.vocabulary import HOSTED_TOOLS, Types
from playground.core.jsontext import Json
from playground.core.phrases import _

# Each key has its types, or the words that it can be.
Keys = dict[str, Types | list[str]]

_LEVELS = ["low", "medium", "high"]
_CALLERS: Keys = {"allowed_callers": (list,)}
_PREVIEW: Keys = {"search_content_types": (list,), "search_context_size": _LEVELS, "user_location": (dict,)}
_SEARCH: Keys = {**_PREVIEW, "external_web_access": (bool,), "filters": (dict,), "image_settings": (dict,)}
_MCP_ADDRESSES = ("server_url", "connector_id", "tunnel_id")

HOSTED_KEYS: dict[str, Keys] = {
    **{kind: {} for kind in ("clock", "computer", "local_shell", "programmatic_tool_calling")},
    **dict.fromkeys(("web_search", "web_search_2025_08_26"), _SEARCH),
    **dict.fromkeys(("web_search_preview", "web_search_preview_2025_03_11"), _PREVIEW),
    "apply_patch": _CALLERS,
    "code_interpreter": {**_CALLERS, "container": (str, dict)},
    "computer_use_preview": {
        **dict.fromkeys(("display_height", "display_width"), (int,)),
        "environment": ["windows", "mac", "linux", "ubuntu", "browser"],
    },
    "file_search": {
        **dict.fromkeys(("filters", "ranking_options"), (dict,)),
        "max_num_results": (int,),
        "vector_store_ids": (list,),
    },
    "image_generation": {
        **dict.fromkeys(("frame_count", "frame_duration_ms", "output_compression", "partial_images"), (int,)),
        **dict.fromkeys(("input_image_mask", "svg"), (dict,)),
        **dict.fromkeys(("model", "size"), (str,)),
        "action": ["generate", "edit", "auto"],
        "background": ["transparent", "opaque", "auto"],
        "complexity": _LEVELS,
        "input_fidelity": ["high", "low"],
        "moderation": ["auto", "low"],
        "output_format": ["png", "webp", "jpeg", "gif", "svg"],
        "quality": [*_LEVELS, "xhigh", "max", "auto"],
    },
    "mcp": {
        **_CALLERS,
        **dict.fromkeys(("authorization", "server_description", "server_label", *_MCP_ADDRESSES), (str,)),
        "allowed_tools": (list, dict),
        "defer_loading": (bool,),
        "headers": (dict,),
        "require_approval": (str, dict),
    },
    "shell": {**_CALLERS, "environment": (dict,)},
    "tool_search": {"description": (str,), "execution": ["server", "client"], "parameters": (dict,)},
    "video_read": {"execution": ["client", "server"]},
}
REQUIRED_KEYS = {
    "code_interpreter": ("container",),
    "computer_use_preview": ("display_height", "display_width", "environment"),
    "file_search": ("vector_store_ids",),
    "mcp": ("server_label",),
    "video_read": ("execution",),
}


def check_hosted(tool: Json, path: Path) -> Findings:
    if (kind := tool["type"]) not in HOSTED_TOOLS:
        yield from check_among((*path, "type"), kind, KINDS + HOSTED_TOOLS)
        return
    known = HOSTED_KEYS[kind]
    for key, allowed in known.items():
        required = key in REQUIRED_KEYS.get(kind, ())
        if isinstance(allowed, list) and tool.get(key) is not None:
            yield from check_among((*path, key), tool[key], allowed)
        else:
            types = allowed if isinstance(allowed, tuple) else (str,)
            yield from check_type(tool, path, key, types, required=required)
    for key in (key for key in tool if key not in known and key != "type"):
        # Only a warning, since these tools gain keys often.
        message = _("The %(type)s tool is not known to take %(key)s.", type=kind, key=quoted(key))
        meant = closest(key, [other for other in known if other not in tool])
        repair = renaming(path, key, meant) if meant else removing((*path, key))
        yield warning("hosted-key", (*path, key), message, repair)
    if kind == "mcp":
        yield from _check_mcp(tool, path)


def _check_mcp(tool: Json, path: Path) -> Findings:
    if not any(tool.get(key) for key in _MCP_ADDRESSES):
        message = _("An mcp tool needs one of server_url, connector_id and tunnel_id.")
        yield error("missing-key", path, message, missing_parameter((*path, "server_url")))
    if isinstance(approval := tool.get("require_approval"), str):
        yield from check_among((*path, "require_approval"), approval, ("always", "never"))
