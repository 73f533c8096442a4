"""Text from models, tools and providers as HTML in which it stays text."""

import re
from functools import cache
from html import escape
from typing import TYPE_CHECKING

from django.utils.safestring import SafeString

from playground.core import jsontext
from playground.core.jsontext import JsonError
from playground.core.wire.media import without_base64

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Longer text is shown plain: formatting it would hold up other runs.
LONGEST_FORMATTED = 60_000

_JSON_TOKEN = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)(:)?|\b(?:true|false|null)\b|-?\b\d[\d.eE+-]*')


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"breaks": True}).disable("image")
    # The policy forbids inline styles, which is how cells would be aligned.
    for cell in ("th", "td"):
        parser.add_render_rule(f"{cell}_open", lambda *_arguments, tag=f"<{cell}>": tag)
    return parser


def markdown(text: str) -> SafeString:
    text = without_base64(text)
    if len(text) > LONGEST_FORMATTED:
        return SafeString(f'<p class="plain">{escape(text)}</p>')
    return SafeString(_markdown().render(text))


def highlighted(text: str) -> SafeString:
    """JSON, or anything like it, with every character kept."""
    escaped = escape(text, quote=False)
    return SafeString(escaped if len(text) > 5 * LONGEST_FORMATTED else _JSON_TOKEN.sub(_token, escaped))


def _token(found: re.Match[str]) -> str:
    if found[2]:
        return f"<b>{found[1]}</b>:"
    return f"<i>{found[0]}</i>" if found[1] else f"<u>{found[0]}</u>"


def code(text: str) -> SafeString:
    """Long JSON is indented. Anything else is shown as it is, but for the base64 of a file."""
    text = without_base64(text)
    try:
        value = jsontext.parse_exact(text)
    except JsonError:
        return SafeString(escape(text))
    return highlighted(jsontext.pretty(value) if len(text) > 40 else text)


def source(text: str, language: str) -> SafeString:
    if len(text) > LONGEST_FORMATTED:
        return SafeString(escape(text))
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name({"node": "javascript", "curl": "bash"}.get(language, language), stripnl=False)
    return SafeString(highlight(text, lexer, HtmlFormatter(nowrap=True)))
