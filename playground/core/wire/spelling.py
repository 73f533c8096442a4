"""How an imported request spelled what can be spelled in several ways, so that it is sent as it was.

A key that says nothing (`"stream": false`, `"description": ""`, `"type": "message"`) has no place in the
neutral form. Its spelling is noted beside the setup, and holds only while the key still says nothing, and the
message or tool around it is unchanged. So a spelling can never change what a request means.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from playground.core.jsontext import Json, as_list, compact, without

_LISTS = ("messages", "input", "tools")
_ABSENT: Any = object()
# By key: the values that mean the same as leaving it out.
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "stream": (False,),
    "strict": (False,),
    "type": ("message", "text"),
    "status": ("completed", "in_progress", "incomplete"),
}


@dataclass(frozen=True)
class Respelling:
    path: tuple[str, ...]
    value: Any = None
    left_out: bool = False


@dataclass(frozen=True)
class Spelling:
    endpoint: str = ""
    # The one message was a string.
    plain_input: bool = False
    of_body: tuple[Respelling, ...] = ()
    # By the digest of a message or a tool, as we would write it.
    of_entries: dict[str, tuple[Respelling, ...]] = field(default_factory=dict)


def spelling_of(theirs: Json, ours: Json, endpoint: str) -> Spelling:
    """`ours` is how we would write the request that `theirs` is."""
    entries = {}
    for key in _LISTS:
        originals, written = as_list(theirs.get(key)), as_list(ours.get(key))
        # Instructions may have become the first message, or have been one.
        for original, entry in zip(reversed(originals), reversed(written), strict=False):
            if original != entry and (found := tuple(_differences(original, entry))):
                entries[_digest(entry)] = found
    return Spelling(
        endpoint, isinstance(theirs.get("input"), str), tuple(_differences(theirs, ours)), entries
    )


def respelled(body: Json, spelling: Spelling, endpoint: str) -> Json:
    if spelling.endpoint != endpoint:
        return body
    body = dict(body)
    for key in _LISTS if spelling.of_entries else ():
        if isinstance(body.get(key), list):
            body[key] = [_with_all(entry, spelling.of_entries.get(_digest(entry), ())) for entry in body[key]]
    match body.get("input"):
        case [{"role": "user", "content": str(text), **rest}] if spelling.plain_input and not rest:
            body["input"] = text
    respelled_body: Json = _with_all(body, spelling.of_body)
    return respelled_body


def _differences(theirs: Any, ours: Any, path: tuple[str, ...] = ()) -> Iterator[Respelling]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in ours | theirs:
            yield from _differences(theirs.get(key, _ABSENT), ours.get(key, _ABSENT), (*path, key))
    elif path and theirs != ours and _says_nothing(path[-1], theirs) and _says_nothing(path[-1], ours):
        yield Respelling(path, left_out=True) if theirs is _ABSENT else Respelling(path, theirs)


def _says_nothing(key: str, value: Any) -> bool:
    if isinstance(value, dict):
        return all(_says_nothing(*member) for member in value.items())
    is_blank = isinstance(value, str) and not value.strip()
    return is_blank or value in (_ABSENT, None, []) or value in _DEFAULTS.get(key, ())


def _with_all(value: Any, respellings: tuple[Respelling, ...]) -> Any:
    for each in respellings:
        value = _with(value, each.path, each)
    return value


def _with(owner: Any, path: tuple[str, ...], respelling: Respelling) -> Any:
    if not isinstance(owner, dict) or not path:
        return owner
    key = path[0]
    if path[1:]:
        return owner | {key: _with(owner[key], path[1:], respelling)} if key in owner else owner
    if not (_says_nothing(key, owner.get(key)) and _says_nothing(key, respelling.value)):
        return owner
    return without(owner, key) if respelling.left_out else owner | {key: respelling.value}


def _digest(entry: Any) -> str:
    return hashlib.blake2b(compact(entry).encode(errors="replace"), digest_size=6).hexdigest()
