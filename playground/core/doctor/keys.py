"""Take keys out of pasted text before anything reads, shows or stores it.

Around a body, a name such as key= gives a secret away. Inside one it is ordinary text, so only credential
fields, values that look like keys and the secrets found around it are dropped. The text may be unreadable,
so bodies are found without parsing them.
"""

import re
from collections.abc import Iterator

from playground.core.doctor.commands import is_command
from playground.core.doctor.sdk_calls import find_call

REMOVED = "KEY_REMOVED"
# A shorter value is dropped where it stands, but is too likely to be an ordinary word elsewhere.
_MIN_ECHO_LENGTH = 8
_MIN_ECHO_LENGTH_FROM_BODY = 20
_MAX_ECHOED_SECRETS = 50

_HEADER = r"(?:[\w-]{0,30}(?:authorization|api[-_]?key|subscription-key|auth[-_]token|access[-_]token))"
_ANY_SECRET = r"(?:[\w-]{0,40}(?:auth|key|token|secret|cookie|password|signature)[\w-]{0,40})"
_SCHEME = r"(?:(?:Bearer|Basic|Token) {1,4})?+"
_TOKEN = r"(?P<secret>[^\s\"'`^\\&,;{}\[\]]+)"
_TO_QUOTE = r"(?P<secret>[^\"'`^\\\n]+)"
_OPENING = r"\s{0,4}\$?\^?[\"']"

_FIELD = rf"(?<![\w-])(?i:{_HEADER})[\"']? {{0,4}}[:=] {{0,4}}[\"']{_SCHEME}{_TOKEN}(?=[\"'])"

_IN_ADDRESS = [
    re.compile(rf"[?&](?i:{_HEADER}|key|token)={_TOKEN}"),
    re.compile(r"://[^\s/:@\"']{0,200}:(?P<secret>[^\s/@\"']{1,500})@"),
]
_BY_NAME = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # curl's options.
        rf"(?<!\S)(?:-H|--header){_OPENING}(?i:{_ANY_SECRET}): {{0,4}}+{_SCHEME}{_TO_QUOTE}",
        rf"(?<!\S)(?:-H|--header)\s{{0,4}}(?i:{_ANY_SECRET}):{_TOKEN}",
        rf"(?<!\S)(?:-b|--cookie){_OPENING}(?=[\w.-]+=){_TO_QUOTE}",
        rf"(?<!\S)(?:-u|--user|--proxy-user) {{1,4}}\^?[\"']?[\w.@-]*:{_TOKEN}",
        rf"(?<!\S)--oauth2-bearer {{1,4}}\^?[\"']?{_TOKEN}",
        # A header line, a field in code, a variable.
        rf"^[> ]{{0,4}}(?i:{_HEADER}): {{0,4}}+{_SCHEME}{_TOKEN}(?=\r?$)",
        _FIELD,
        rf"\b[A-Z_]{{0,40}}(?:KEY|TOKEN|SECRET)=[\"']?{_TOKEN}",
        rf"System\.Net\.Cookie\(\"[^\"\n]{{0,200}}\", \"{_TO_QUOTE}",
    )
]
_BY_LOOK = [
    re.compile(rf"Incorrect API key provided: {_TOKEN}"),
    re.compile(r"Bearer (?P<secret>[\w.~+/=-]{20,})"),
    re.compile(
        r"(?=[sgxhA])(?:(?<![\w-])|(?<=\\n))(?P<secret>(?:sk-|gsk_|xai-|hf_|AIza)(?=[\w-]{0,60}[A-Z\d])[\w-]{16,})"
    ),
]
# Strings are stepped over whole, so that what a message says is never taken for a field.
_IN_BODY = re.compile(
    rf"[\"']?{_FIELD}.|[\"']?server_url[\"']? ?: ?(?P<address>\"[^\"\n]*+\"|'[^'\n]*+')"
    r"|\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|(?<=[:=] )`(?:[^`\\]++|\\.)*+`?"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?|\\.|\s++",
    re.DOTALL,
)
_NAMES_A_FIELD = re.compile(r"authorization|api[-_]?key|subscription-key|[-_]token|server_url")
_SHELL_ESCAPED = re.compile(r'[\s^{]*+(?:[\\`]\^?"|"")')
_DATA = re.compile(r"\{|\[(?=\s*[{\"'#/])|\A\s*+(?=\")")
_COMMAND_BODY = re.compile(
    r"<<-? ?['\"\\]?(?P<word>\w++)(?:[^\n\\<]|\\.|<(?!<))*+\n(?P<heredoc>.*?)(?:\n[ \t]*+(?P=word)\b|\Z)"
    # From a quote and a bracket to the quote that closes the last bracket, or that an option follows.
    r"|(?P<quote>['\"])(?P<quoted>\s{0,40}\^?\{(?!\w+\}).*?)(?:"
    r"(?<=\})\s{0,40}\^?(?P=quote)(?=[)@;|]|\s{0,40}\Z|\s{1,40}+[^,}\]])"
    r"|(?<![\\`'^])(?P=quote)(?=\s[\s\\^`]{0,40}--?[a-zA-Z])|\Z)",
    re.DOTALL,
)


def without_keys(text: str, *, seen_in: str = "") -> str:
    """`text` with every key replaced, also where it is repeated. Keys of `seen_in` are replaced too."""
    scrubber = _Scrubber()
    scrubber.scrub(seen_in if text else "")
    text = scrubber.scrub(text)
    for secret in sorted(scrubber.echoed, key=len, reverse=True)[:_MAX_ECHOED_SECRETS]:
        text = text.replace(secret, REMOVED)
    return text


def _bodies(text: str) -> Iterator[tuple[int, int]]:
    if is_command(text):
        for found in _COMMAND_BODY.finditer(text):
            yield found.span("heredoc" if found["word"] else "quoted")
    elif opening := find_call(text) or _DATA.search(text):
        yield opening.end(), len(text)


class _Scrubber:
    def __init__(self) -> None:
        self.echoed: set[str] = set()

    def scrub(self, text: str) -> str:
        parts, done = [], 0
        for start, end in _bodies(text):
            parts += [self._around(text[done:start]), self._body(text[start:end])]
            done = end
        return self._replaced("".join([*parts, self._around(text[done:])]), _BY_LOOK)

    def _around(self, text: str) -> str:
        return self._replaced(text, _BY_NAME + _IN_ADDRESS)

    def _body(self, text: str) -> str:
        if _SHELL_ESCAPED.match(text):
            # Its strings cannot be told apart yet. It comes here again once it is unquoted.
            return text
        return _IN_BODY.sub(self._field, text) if _NAMES_A_FIELD.search(text.lower()) else text

    def _field(self, found: re.Match[str]) -> str:
        if found["address"]:
            return self._replaced(found[0], _IN_ADDRESS, _MIN_ECHO_LENGTH_FROM_BODY)
        return self._dropped(found, _MIN_ECHO_LENGTH_FROM_BODY) if found["secret"] else found[0]

    def _replaced(
        self, text: str, patterns: list[re.Pattern[str]], echo_length: int = _MIN_ECHO_LENGTH
    ) -> str:
        for pattern in patterns:
            text = pattern.sub(lambda found: self._dropped(found, echo_length), text)
        return text

    def _dropped(self, found: re.Match[str], echo_length: int) -> str:
        secret = found["secret"].strip()
        if secret.startswith(("$", "%")):
            return found[0]
        if len(secret) >= echo_length:
            self.echoed.add(secret)
        start, end = (place - found.start() for place in found.span("secret"))
        return f"{found[0][:start]}{REMOVED}{found[0][end:]}"
