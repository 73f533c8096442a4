"""A text as a tree of pieces, each named by its hash.

A piece is some bytes, or a list of other pieces. Lists end where their members' hashes say, so a request that
adds to the one before it shares all but a few of its lists too. Whatever walks a whole session must meet each
piece once: the texts themselves add up to the square of the conversation.
"""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from playground.core.pieces.cuts import cuts_in

KEY_BYTES = 16
_USUAL_PARTS = 16
_MOST_PARTS = 64


@dataclass(frozen=True, slots=True)
class Piece:
    key: bytes
    data: bytes = field(default=b"", compare=False)
    parts: "tuple[Piece, ...]" = field(default=(), compare=False, repr=False)

    def __bytes__(self) -> bytes:
        return b"".join(self.leaves())

    def leaves(self) -> Iterator[bytes]:
        if self.parts:
            for part in self.parts:
                yield from part.leaves()
        else:
            yield self.data


def key_of(kind: bytes, data: bytes) -> bytes:
    digest = hashlib.sha256(kind)
    digest.update(data)
    return digest.digest()[:KEY_BYTES]


def leaf(data: bytes) -> Piece:
    return Piece(key_of(b"bytes", data), data)


def joined(parts: Sequence[Piece]) -> Piece:
    if len(parts) == 1:
        return parts[0]
    return Piece(key_of(b"parts", b"".join([part.key for part in parts])), parts=tuple(parts))


def in_pieces(data: bytes) -> Piece:
    edges = pairwise((0, *cuts_in(data), len(data)))
    level = [leaf(data[start:end]) for start, end in edges if start < end] or [leaf(b"")]
    while len(level) > _USUAL_PARTS:
        level = list(_grouped(level))
    return joined(level)


def _grouped(pieces: list[Piece]) -> Iterator[Piece]:
    group: list[Piece] = []
    for piece in pieces:
        group.append(piece)
        if len(group) >= _MOST_PARTS or (len(group) > 2 and piece.key[0] % _USUAL_PARTS == 0):
            yield joined(group)
            group = []
    if group:
        yield joined(group)


def distinct(texts: Iterable[Piece], but: Container[bytes] = ()) -> list[Piece]:
    """Every piece of the texts once, each after its parts. It does not look into those in `but`."""
    found: dict[bytes, Piece] = {}

    def visit(piece: Piece) -> None:
        if piece.key not in found and piece.key not in but:
            for part in piece.parts:
                visit(part)
            found[piece.key] = piece

    for text in texts:
        visit(text)
    return list(found.values())


def rewriter(change: Callable[[bytes], bytes]) -> Callable[[Piece], Piece]:
    """Applies `change` to the bytes of any number of texts, once to each distinct piece."""
    done: dict[bytes, Piece] = {}

    def rewrite(piece: Piece) -> Piece:
        if piece.key not in done:
            if piece.parts:
                parts = tuple(map(rewrite, piece.parts))
                done[piece.key] = piece if parts == piece.parts else joined(parts)
            else:
                data = change(piece.data)
                done[piece.key] = piece if data == piece.data else leaf(data)
        return done[piece.key]

    return rewrite
