"""The program that runs llguidance for `matching.py`: a line of JSON in, and a line out.

It imports nothing of the playground, so that it starts quickly.
"""

import json
import random
import sys
import time
from collections import defaultdict
from functools import lru_cache
from typing import Any

from llguidance import LLMatcher, LLParserLimits, LLTokenizer, TokenizerWrapper

# Of CPU time, so that a busy machine gives the same verdict.
SECONDS = 1
# The clock is read after this many bytes.
_STEP = 16
_WALKS, _LONGEST_WALK = 24, 300
_END = 256


class _Bytes:
    """A tokenizer in which each byte is a token."""

    tokens = (*(bytes([byte]) for byte in range(_END)), b"<end>")
    eos_token_id, bos_token_id = _END, None

    def __call__(self, data: bytes) -> list[int]:
        return list(data)


_TOKENIZER = LLTokenizer(TokenizerWrapper(_Bytes()), slices=[])


@lru_cache(maxsize=16)
def _compiled(syntax: str, definition: str) -> LLMatcher:
    read = LLMatcher.grammar_from_regex if syntax == "regex" else LLMatcher.grammar_from_lark
    limits = LLParserLimits(max_lexer_states=50_000, verbose_errors=False)
    return LLMatcher(_TOKENIZER, read(definition), log_level=0, limits=limits)


def _check(matcher: LLMatcher, text: str, deadline: float) -> dict[str, Any]:
    data = text.encode(errors="replace")
    for start in range(0, len(data), _STEP):
        piece = list(data[start : start + _STEP])
        taken = matcher.try_consume_tokens(piece)
        if matcher.is_error() or time.process_time() > deadline:
            return {}
        if taken < len(piece):
            return {"fits": False, "until": len(data[: start + taken].decode(errors="ignore"))}
    return {"fits": matcher.is_accepting(), "until": len(text)}


def _example(start: LLMatcher, deadline: float) -> dict[str, Any]:
    """The shortest of a few random walks through the grammar, always the same ones."""
    best = b""
    for seed in range(_WALKS):
        matcher, choose, data = start.deep_copy(), random.Random(seed).choice, b""
        while len(data) < (len(best) or _LONGEST_WALK) and time.process_time() < deadline:
            if data and matcher.is_accepting():
                best = data
            elif kinds := _next_bytes(matcher):
                matcher.consume_token(byte := choose(choose(kinds)))
                data += bytes([byte])
            else:
                break
    return {"example": best.decode(errors="replace")}


def _next_bytes(matcher: LLMatcher) -> list[list[int]]:
    """Letters count as one choice, and so do digits, or a quoted text would hardly ever be closed."""
    allowed = [byte for byte, bias in enumerate(matcher.compute_logit_bias()[:_END]) if bias]
    kinds = defaultdict(list)
    for byte in [byte for byte in allowed if 32 <= byte < 127 or byte == 10] or allowed:
        kinds["a" if chr(byte).isalpha() else "0" if chr(byte).isdigit() else chr(byte)].append(byte)
    return list(kinds.values())


def _answer(syntax: str, definition: str, text: str | None) -> dict[str, Any]:
    matcher = _compiled(syntax, definition.encode(errors="replace").decode())
    if matcher.is_error():
        return {"error": matcher.get_error().partition("\n")[0][:200]}
    deadline = time.process_time() + SECONDS
    return _example(matcher, deadline) if text is None else _check(matcher.deep_copy(), text, deadline)


if __name__ == "__main__":
    print(flush=True)
    for line in sys.stdin:
        print(json.dumps(_answer(*json.loads(line))), flush=True)
