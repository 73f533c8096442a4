"""Take keys out of pasted text before anything reads, shows or stores it."""

import re

REMOVED = "KEY_REMOVED"
# A shorter value is dropped where it stands, but is too likely to be an ordinary word elsewhere.
_MIN_ECHO_LENGTH = 8
_MAX_ECHOED_SECRETS = 50

_HEADER = r"(?:[\w-]{0,30}(?:authorization|api[-_]?key|subscription-key|auth[-_]token|access[-_]token))"
_ANY_SECRET = r"(?:[\w-]{0,40}(?:auth|key|token|secret|cookie|password|signature)[\w-]{0,40})"
_SCHEME = r"(?:(?:Bearer|Basic|Token) {1,4})?+"
_TOKEN = r"(?P<secret>[^\s\"'`^\\&,;{}\[\]]+)"
_TO_QUOTE = r"(?P<secret>[^\"'`^\\\n]+)"
_OPENING = r"\s{0,4}\$?\^?[\"']"

_PATTERNS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # curl's options.
        rf"(?<!\S)(?:-H|--header){_OPENING}(?i:{_ANY_SECRET}): {{0,4}}+{_SCHEME}{_TO_QUOTE}",
        rf"(?<!\S)(?:-H|--header)\s{{0,4}}(?i:{_ANY_SECRET}):{_TOKEN}",
        rf"(?<!\S)(?:-b|--cookie){_OPENING}(?=[\w.-]+=){_TO_QUOTE}",
        rf"(?<!\S)(?:-u|--user|--proxy-user) {{1,4}}\^?[\"']?[\w.@-]*:{_TOKEN}",
        rf"(?<!\S)--oauth2-bearer {{1,4}}\^?[\"']?{_TOKEN}",
        # A header line, a field in code or JSON, a variable.
        rf"^[> ]{{0,4}}(?i:{_HEADER}): {{0,4}}+{_SCHEME}{_TOKEN}(?=\r?$)",
        rf"(?<![\w-])(?i:{_HEADER})[\"']? {{0,4}}[:=] {{0,4}}[\"']{_SCHEME}{_TOKEN}(?=[\"'])",
        rf"\b[A-Z_]{{0,40}}(?:KEY|TOKEN|SECRET)=[\"']?{_TOKEN}",
        rf"System\.Net\.Cookie\(\"[^\"\n]{{0,200}}\", \"{_TO_QUOTE}",
        # In an address.
        rf"[?&](?i:{_HEADER}|key|token)={_TOKEN}",
        r"://[^\s/:@\"']{0,200}:(?P<secret>[^\s/@\"']{1,500})@",
        # By their look alone.
        rf"Incorrect API key provided: {_TOKEN}",
        r"\bBearer (?P<secret>[\w.~+/=-]{20,})",
        r"(?:(?<![\w-])|(?<=\\n))(?P<secret>(?:sk-|gsk_|xai-|hf_|AIza)(?=[\w-]{0,60}[A-Z\d])[\w-]{16,})",
    )
]


def without_keys(text: str, *, seen_in: str = "") -> str:
    """`text` with every key replaced, also where it is repeated. Keys of `seen_in` are replaced too."""
    secrets: set[str] = set()

    def drop(found: re.Match[str]) -> str:
        secret = found["secret"]
        if secret.startswith(("$", "%")):
            return found[0]
        secrets.add(secret.strip())
        start, end = (place - found.start() for place in found.span("secret"))
        return f"{found[0][:start]}{REMOVED}{found[0][end:]}"

    for pattern in _PATTERNS:
        text = pattern.sub(drop, text)
        pattern.sub(drop, seen_in)
    echoed = sorted((secret for secret in secrets if len(secret) >= _MIN_ECHO_LENGTH), key=len, reverse=True)
    for secret in echoed[:_MAX_ECHOED_SECRETS]:
        text = text.replace(secret, REMOVED)
    return text
