"""The address and body of a pasted curl or PowerShell command. Nothing is run or expanded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playground.core.doctor.sdk_calls import find_call
from playground.core.jsontext import well_formed
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import Endpoint

_CURL = re.compile(
    r"(?:^[ \t]{0,40}(?:[$%>!] ?|PS [^>\n]{0,200}> )?(?:\w+=\S+ ){0,5}|\| ?|&& ?)curl(?:\.exe)?(?=\s)",
    re.MULTILINE,
)
_POWERSHELL = re.compile(r"^[^\n\"'{]{0,80}\bInvoke-(?:WebRequest|RestMethod)\b", re.MULTILINE)
_HEREDOC = re.compile(r"<<-? ?(['\"\\]?)(\w+)['\"]?(?:[^\n\\<]|\\.|<(?!<))*+\n", re.DOTALL)
_PIECE = re.compile(
    r"""(?P<joint>\\[ \t]*\n)|(?P<end>[\n|;]|&&)|(?P<space>[^\S\n]+)
    |\$'(?P<ansi>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*)'|"(?P<double>(?:[^"\\]|\\.)*+)"
    |(?P<heredoc><<(?!<))|\\(?P<escaped>.)|(?P<plain>[^\s'"\\$|;&<]+|[$&<\\])|(?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)
_ANSI_ESCAPE = re.compile(
    r"\\(?:x([\da-fA-F]{1,2})|([0-7]{1,3})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|(.))", re.DOTALL
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
# Escaped bytes wait in a private-use plane until their run can be decoded as a whole.
_BYTES = 0x10FF00
_BYTE_RUN = re.compile("[\U0010ff80-\U0010ffff]+")
_DATA_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json")
_POWERSHELL_STRING = (
    r"""@['"]\n(?P<here>.*?)\n['"]@|'(?P<single>(?:[^']|'')*+)'|"(?P<double>(?:[^"`]|`.|"")*+)\""""
)

_NO_BODY = _("The command has no body. Paste one that sends JSON, as with -d '{…}'.")


@dataclass(frozen=True)
class Command:
    address: str
    body: str
    # Its headers are given, and none of them says that the body is JSON.
    lacks_json_type: bool = False

    @property
    def endpoint(self) -> Endpoint | None:
        return _endpoint_in(self.address)

    @property
    def deployment(self) -> str:
        """Azure's older addresses name the model."""
        found = re.search(r"/openai/deployments/([^/?]+)/", self.address)
        return found[1] if found else ""

    @property
    def on_azure(self) -> bool:
        return bool(self.deployment or re.match(r"(?:https?://)?[^/?]*\.azure\.com[:/]", self.address))


def is_command(text: str) -> bool:
    """Data and code may quote a command without being one."""
    if text.lstrip().startswith(("{", "[")) or not (found := _CURL.search(text) or _POWERSHELL.search(text)):
        return False
    return not find_call(text[: found.start()])


def read_command(text: str) -> Command | None:
    """None if the text is not a command."""
    if not is_command(text):
        return None
    text = text.replace("\r\n", "\n")
    if found := _CURL.search(text):
        return _read_curl(text, found.end())
    return _read_powershell(text)


def _endpoint_in(address: str) -> Endpoint | None:
    path = address.partition("?")[0].rstrip("/")
    if path.endswith("/chat/completions"):
        return "chat"
    return "responses" if path.endswith("/responses") else None


def _read_curl(text: str, start: int) -> Command:
    heredoc = None
    if (opening := _HEREDOC.search(text)) and (
        closing := re.search(rf"^[ \t]*{opening[2]}\b", text[opening.end() :], re.MULTILINE)
    ):
        heredoc = text[opening.end() : opening.end() + closing.start()]
        heredoc = heredoc if opening[1] else _unescaped(heredoc, "$`")
        text = text[: opening.end()] + text[opening.end() + closing.end() :]
    words = list(_words(_as_bash(text[start:])))
    address = next(filter(_endpoint_in, words), "")
    body = next(_bodies(words), None)
    if body is None:
        raise InputError(_NO_BODY)
    if body.startswith(("@", "$")):
        body = heredoc or _given_before(text[:start], body)
    # One that names no endpoint is a library's log, and was never run.
    return Command(address, body, bool(address) and _lacks_json_type(words))


def _lacks_json_type(words: list[str]) -> bool:
    """A command with no header at all was shortened. One from a file or a variable may be the type."""
    options = "\n".join(words)
    headers = re.findall(r"^(?:-H\n?|--header[\n=])(.*)", options, re.MULTILINE)
    if not headers or re.search(r"^--json\b", options, re.MULTILINE):
        return False
    return not any(re.match(r"(?i)[@$]|content-type\s*:\s*(application/json|\$)", each) for each in headers)


def _bodies(words: list[str]) -> Iterator[str]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, _equals, value = word.partition("=")
        if word in _DATA_OPTIONS or re.fullmatch(r"-[sSLNkvif]+d", word):
            yield following
        elif option in _DATA_OPTIONS:
            yield value
        elif word.startswith("-d"):
            yield word[2:]


def _given_before(script: str, reference: str) -> str:
    """The text that was piped in, or put in a variable."""
    opening = r"\becho " if reference == "@-" else rf"\b{re.escape(reference.strip('${}'))}="
    if found := re.search(opening, script):
        return next(_words(script[found.end() :]), "")
    raise InputError(
        _("The command takes its body from %(source)s. Paste the body itself.", source=reference[:80])
    )


def _as_bash(command: str) -> str:
    """cmd escapes with ^, and PowerShell continues a line with a backtick."""
    if re.search(r'\s\^"|\^\\\^"', command) and not re.search(r"\s\$?'", command.partition("{")[0]):
        return re.sub(
            r"\^(\n\n|.)",
            lambda found: {"\n": "", "\n\n": "\n"}.get(found[1], found[1]),
            command,
            flags=re.DOTALL,
        )
    if '"{""' in command:
        command = command.replace('""', '\\"')
    return re.sub(r" [`^][ \t]*\n", " ", command)


def _words(command: str) -> Iterator[str]:
    word: list[str] = []
    for piece in _PIECE.finditer(command):
        kind = piece.lastgroup or ""
        if kind == "unclosed":
            raise InputError(
                _(
                    "A quote in the command is never closed. "
                    "Inside single quotes, write an apostrophe as '\\''."
                )
            )
        if kind in ("space", "end", "heredoc"):
            if word:
                yield "".join(word)
            word = []
            # A line that starts with an option has only lost its backslash.
            if kind == "end" and not re.match(r"\n\s*-", command[piece.start() : piece.start() + 80]):
                return
        elif kind == "ansi":
            word.append(_ansi(piece[kind]))
        elif kind != "joint":
            word.append(_unescaped(piece[kind], '$`"') if kind == "double" else piece[kind])
    if word:
        yield "".join(word)


def _unescaped(text: str, special: str) -> str:
    return re.sub(rf"\\(?:([\\{special}])|\n)", r"\1", text)


def _ansi(text: str) -> str:
    """$'…' writes characters by their number, and UTF-8 byte by byte."""

    def character(found: re.Match[str]) -> str:
        hexadecimal, octal, short, long, letter = found.groups()
        if letter:
            return _LETTERS.get(letter, found[0])
        if short or long:
            return chr(int(short or long, 16))
        byte = int(hexadecimal, 16) if hexadecimal else int(octal, 8) % 256
        return chr(byte if byte < 0x80 else _BYTES + byte)

    text = _ANSI_ESCAPE.sub(character, text)
    return well_formed(
        _BYTE_RUN.sub(lambda run: bytes(ord(c) - _BYTES for c in run[0]).decode(errors="replace"), text)
    )


def _read_powershell(text: str) -> Command:
    address = re.search(r"""-Uri\s+["']?([^\s"']+)""", text, re.IGNORECASE)
    variable = re.search(r"-Body\s+(\$\w+)", text, re.IGNORECASE)
    opening = rf"{re.escape(variable[1])}\s*=\s*" if variable else r"-Body\s+(?:\([^\"'\n]{0,80}\()?"
    start = re.search(opening, text, re.IGNORECASE)
    found = start and re.match(_POWERSHELL_STRING, text[start.end() :], re.DOTALL)
    if not found:
        raise InputError(_("The command has no body written as a JSON string. Paste the JSON itself."))
    body = found["here"] or (found["single"] or "").replace("''", "'")
    if found["double"]:
        body = re.sub(
            r'`(.)|"(")|\$\(\[char\](\d{1,5})\)', _powershell_character, found["double"], flags=re.DOTALL
        )
    return Command(address[1] if address else "", well_formed(body))


def _powershell_character(found: re.Match[str]) -> str:
    return chr(int(found[3])) if found[3] else found[2] or _LETTERS.get(found[1], found[1])
