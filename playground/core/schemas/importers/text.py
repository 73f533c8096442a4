"""Take off what chats, terminals and editors put around pasted code. Lines keep their numbers."""

import re
import textwrap
from dataclasses import dataclass

from playground.core.phrases import InputError, _

LONGEST_PASTE = 2_000_000
MOST_BLOCKS = 200

INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_WIDE_SPACE = re.compile("[\u00a0\u2002-\u200a\u202f\u3000]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+m")
_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)\s*+([^`\s]*+)[^`]*")
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| {3,9}\.\.\.:)(?: |$)")
_FIRST_PROMPT = re.compile(r"\s*(?:Python \d.*\n.*\n)?(?:>>> |In \[\d+\]: )")
_QUOTATION = re.compile(r">(?: |$)")


@dataclass(frozen=True)
class CodeBlock:
    language: str
    text: str


def checked(text: str) -> str:
    if len(text) > LONGEST_PASTE:
        raise InputError(_("The text is longer than %(most)s characters.", most=LONGEST_PASTE))
    text = re.sub(r"\r\r?\n|\r", "\n", text)
    text = _COLOUR_CODE.sub("", text).strip(INVISIBLE + "\x1a")
    if not text.strip():
        raise InputError(_("There is nothing to read: the text is empty."))
    if "\x00" in text:
        raise InputError(_("This is not plain text. If it comes from a file, save that as UTF-8."))
    return text


def with_plain_spaces(text: str) -> str:
    return re.sub(f"[{INVISIBLE}]", "", _WIDE_SPACE.sub(" ", text))


def unwrapped(text: str) -> str:
    """Without a common indent, the marks of a quoted mail, or an interpreter's prompts and output."""
    lines = textwrap.dedent(text).split("\n")
    if all(_QUOTATION.match(line) for line in lines if line.strip()):
        lines = [line[2:] for line in lines]
    if _FIRST_PROMPT.match("\n".join(lines)):
        typed = [_PROMPT.sub("", line) if _PROMPT.match(line) else "" for line in lines]
        printed = ["" if _PROMPT.match(line) else re.sub(r"^Out\[\d+\]:", "", line) for line in lines]
        defines = any(re.match(r"(?:async def|def|class) |\w+ *= *[\[{]|[\[{]", line) for line in typed)
        lines = typed if defines else printed
    return "\n".join(lines)


def fenced_blocks(text: str) -> list[CodeBlock]:
    """The code between Markdown fences. The last fence may be left open."""
    blocks: list[CodeBlock] = []
    lines = text.split("\n")
    opening, start = None, 0
    for number, line in enumerate([*lines, None]):
        fence = _FENCE.fullmatch(line) if line else None
        if opening is None:
            opening, start = fence, number + 1
        elif line is None or (fence and fence[1].startswith(opening[1]) and not fence[2]):
            if (code := "\n".join(lines[start:number])).strip():
                blocks.append(CodeBlock(opening[2].lower(), "\n" * start + unwrapped(code)))
            opening = None
        if len(blocks) > MOST_BLOCKS:
            raise InputError(_("The text has more than %(most)s code blocks.", most=MOST_BLOCKS))
    return blocks
