"""A lesson's words, in the reader's language."""

import re
from html import escape, unescape

from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext

from playground.apps.runs.markup import markdown

# [[Run]] names a control. It is shown as the interface shows it, so the two cannot drift apart.
LABEL = re.compile(r"\[\[([^\[\]<>\n]+)\]\]")
_CODE_OR_LABEL = re.compile(rf"<code.*?</code>|{LABEL.pattern}", re.DOTALL)


def in_language(words: dict[str, str]) -> str:
    return words.get((get_language() or "").split("-")[0]) or words.get("en") or next(iter(words.values()))


def prose(words: dict[str, str]) -> SafeString:
    def label(found: re.Match[str]) -> str:
        return f'<b class="control">{escape(gettext(unescape(found[1])))}</b>' if found[1] else found[0]

    return SafeString(_CODE_OR_LABEL.sub(label, markdown(in_language(words))))
