"""Text on its way into a column."""

import unicodedata


def storable(text: str) -> str:
    """PostgreSQL has no way to store NUL in text."""
    return text.replace("\0", "")


def folded(text: str) -> str:
    """Text as it is compared in names and searches: without case, and full and half width alike."""
    return storable(unicodedata.normalize("NFKC", text).casefold())
