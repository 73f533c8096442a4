"""Items of hosted tools, as Responses sends them."""

from playground.core.wire.awaited import BLANK_SCREEN

DONE = {"status": "completed"}
APPROVAL = {
    "type": "mcp_approval_request",
    "id": "mcpr_1",
    "server_label": "wiki",
    "name": "delete_page",
    "arguments": '{"page": "Home"}',
}
SHELL = {
    "type": "shell_call",
    "id": "sh_1",
    "call_id": "call_sh",
    "action": {"commands": ["ls -l", "sleep 99"], "max_output_length": 4096, "timeout_ms": None},
    "environment": None,
    **DONE,
}
LOCAL_SHELL = {
    "type": "local_shell_call",
    "id": "lsh_1",
    "call_id": "call_lsh",
    "action": {"type": "exec", "command": ["ls"], "env": {}},
    **DONE,
}
PATCH = {
    "type": "apply_patch_call",
    "id": "apc_1",
    "call_id": "call_ap",
    "operation": {"type": "update_file", "path": "a.py", "diff": "@@\n-a = 1\n+a = 2\n"},
    "created_by": "someone",
    **DONE,
}
COMPUTER = {
    "type": "computer_call",
    "id": "cu_1",
    "call_id": "call_cu",
    "actions": [{"type": "click", "button": "left", "x": 1, "y": 2}],
    "pending_safety_checks": [{"id": "sc_1", "code": "sensitive_domain", "message": "It is a bank."}],
    **DONE,
}
TOOL_SEARCH = {
    "type": "tool_search_call",
    "id": "tsc_1",
    "call_id": "call_ts",
    "execution": "client",
    "arguments": {"goal": "rates"},
    **DONE,
}
VIDEO_FACTS = {"type": "video_metadata_call", "id": "vm_1", "call_id": "call_vm", "execution": "client"}
VIDEO = {
    "type": "video_read_call",
    "start_seconds": 0.0,
    "end_seconds": 1.5,
    "modalities": ["frames"],
    "id": "vr_1",
    "call_id": "call_vr",
    "execution": "client",
    **DONE,
}
AWAITING = [APPROVAL, SHELL, LOCAL_SHELL, PATCH, COMPUTER, TOOL_SEARCH, VIDEO_FACTS, VIDEO]

WEB_SEARCH = {
    "type": "web_search_call",
    "id": "ws_1",
    "action": {
        "type": "search",
        "query": "oslo weather",
        "queries": ["oslo weather", "yr oslo"],
        "sources": [{"type": "url", "url": "https://example.com/oslo"}],
    },
    **DONE,
}
IMAGE = {"type": "image_generation_call", "id": "ig_1", "result": BLANK_SCREEN.partition(",")[2], **DONE}


def message(text, *annotations):
    part = {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": [part], **DONE}
