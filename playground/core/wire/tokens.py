"""A rough count of tokens. Each provider has its own tokenizer, and its own way to write a tool out."""

BYTES_PER_TOKEN = 4
# What frames a message or a tool.
_FRAME_TOKENS = 3


def estimated_tokens(text: str) -> int:
    return _FRAME_TOKENS + len(text.encode()) // BYTES_PER_TOKEN
