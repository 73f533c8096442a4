import unicodedata


def folded(text: str) -> str:
    """Text as it is compared in names and searches: without case, and full and half width alike."""
    return unicodedata.normalize("NFKC", text).casefold().replace("\0", "")
