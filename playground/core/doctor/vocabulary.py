"""The keys and types that the API knows. A test holds these tables to the installed SDK."""

from playground.core.wire import hosted_tools
from playground.core.wire.conversation import Endpoint

Types = tuple[type, ...]
NUMBER: Types = (float, int)

_SHARED_KEYS: dict[str, Types] = {
    **dict.fromkeys(("model", "user", "safety_identifier", "service_tier"), (str,)),
    **dict.fromkeys(("prompt_cache_key", "prompt_cache_retention"), (str,)),
    **dict.fromkeys(("metadata", "moderation", "prompt_cache_options", "stream_options"), (dict,)),
    **dict.fromkeys(("parallel_tool_calls", "store", "stream"), (bool,)),
    **dict.fromkeys(("temperature", "top_p"), NUMBER),
    "top_logprobs": (int,),
    "tools": (list,),
    "tool_choice": (str, dict),
}

REQUEST_KEYS: dict[Endpoint, dict[str, Types]] = {
    "chat": {
        **_SHARED_KEYS,
        **dict.fromkeys(("messages", "functions", "modalities"), (list,)),
        **dict.fromkeys(("audio", "logit_bias", "prediction", "response_format"), (dict,)),
        **dict.fromkeys(("frequency_penalty", "presence_penalty"), NUMBER),
        **dict.fromkeys(("max_completion_tokens", "max_tokens", "n", "seed"), (int,)),
        **dict.fromkeys(("reasoning_effort", "verbosity"), (str,)),
        "web_search_options": (dict,),
        "function_call": (str, dict),
        "logprobs": (bool,),
        "stop": (str, list),
    },
    "responses": {
        **_SHARED_KEYS,
        **dict.fromkeys(("access_programs", "background_options", "image", "storage_routing"), (dict,)),
        **dict.fromkeys(("prompt", "reasoning", "text"), (dict,)),
        **dict.fromkeys(("context_management", "include"), (list,)),
        **dict.fromkeys(("instructions", "previous_response_id", "truncation"), (str,)),
        **dict.fromkeys(("max_output_tokens", "max_tool_calls"), (int,)),
        "background": (bool,),
        "conversation": (str, dict),
        "input": (str, list),
    },
}

NESTED_KEYS: dict[Endpoint, dict[str, tuple[str, ...]]] = {
    "chat": {"stream_options": ("include_obfuscation", "include_usage")},
    "responses": {
        "stream_options": ("include_obfuscation",),
        "reasoning": ("context", "effort", "experimental", "generate_summary", "mode", "summary"),
        "text": ("format", "verbosity"),
    },
}

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
VERBOSITIES = ("low", "medium", "high")
MIN_OUTPUT_TOKENS = 16

ROLES: dict[Endpoint, tuple[str, ...]] = {
    "chat": ("system", "developer", "user", "assistant", "tool", "function"),
    "responses": ("system", "developer", "user", "assistant"),
}

HOSTED_TOOLS = hosted_tools.TYPES

_ITEM = ("type", "id", "status")
_LINKED = (*_ITEM, "call_id", "caller", "name", "namespace")
ITEM_KEYS = {
    "message": (*_ITEM, "role", "content", "phase"),
    "reasoning": ("type", "id", "summary", "content", "encrypted_content"),
    "function_call": (*_LINKED, "async", "arguments"),
    "custom_tool_call": (*_LINKED, "async", "input"),
    "function_call_output": (*_LINKED, "output"),
    "custom_tool_call_output": (*_LINKED, "output"),
}

OTHER_ITEMS = (
    *("additional_tools", "apply_patch_call", "apply_patch_call_output", "clock_call", "clock_call_output"),
    *("code_interpreter_call", "compaction", "compaction_trigger", "computer_call", "computer_call_output"),
    *("configuration_update", "current_time_reminder", "file_search_call", "image_generation_call"),
    *("item_reference", "local_shell_call", "local_shell_call_output", "mcp_approval_request"),
    *("mcp_approval_response", "mcp_call", "mcp_list_tools", "program", "program_output"),
    *("reasoning_deadline", "shell_call", "shell_call_output", "tool_search_call", "tool_search_output"),
    *("video_metadata_call", "video_metadata_call_output", "video_read_call", "video_read_call_output"),
    "web_search_call",
)
