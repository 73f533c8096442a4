"""Text as it is stored, compared and quoted."""

import unicodedata


def storable(text: str) -> str:
    """PostgreSQL has no way to store NUL in text."""
    return text.replace("\0", "")


def folded(text: str) -> str:
    """Text as it is compared in names and searches: without case, and full and half width alike."""
    return storable(unicodedata.normalize("NFKC", text).casefold())


def excerpt(text: str, longest: int) -> str:
    """Its beginning, with an ellipsis if there is more."""
    return text if len(text) <= longest else f"{text[:longest]}…"


def shared_length(text: str, other: str) -> int:
    """How many characters the two begin alike with."""
    differing = (index for index, (own, theirs) in enumerate(zip(text, other, strict=False)) if own != theirs)
    return next(differing, min(len(text), len(other)))
