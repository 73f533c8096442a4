"""Brings the catalogues in playground/locale up to date with the source, and lists what is untranslated.

    scripts/uv run python scripts/translations.py

It needs no gettext programs. The compiled catalogues are committed, so that a checkout needs no build step.
"""

import ast
import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parents[1]

# For each marking function: whether a context comes first, and how many forms of the text follow.
MARKERS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop"], (False, 1)),
    **dict.fromkeys(["ngettext", "ngettext_lazy"], (False, 2)),
    **dict.fromkeys(["pgettext", "pgettext_lazy"], (True, 1)),
    **dict.fromkeys(["npgettext", "npgettext_lazy"], (True, 2)),
}
_LITERAL = r"""u?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CALL = re.compile(rf"\b(?:_|n?p?gettext)\({_LITERAL}(?:, {_LITERAL})*(?:, ?count)?\)")


def catalogue_files() -> list[Path]:
    return sorted(ROOT.glob("playground/locale/*/LC_MESSAGES/django.po"))


def in_python(source: str) -> list[Message]:
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    messages = []
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        if name not in MARKERS:
            continue
        has_context, forms = MARKERS[name]
        arguments = call.args[: has_context + forms]
        if any(isinstance(argument, ast.JoinedStr) for argument in arguments):
            raise ValueError(f"An f-string cannot be translated: {ast.unparse(call)}")
        texts = [str(argument.value) for argument in arguments if isinstance(argument, ast.Constant)]
        if len(texts) == has_context + forms:
            context = texts.pop(0) if has_context else None
            messages.append(Message(texts[0] if forms == 1 else tuple(texts), context=context))
    return messages


def in_template(source: str) -> list[Message]:
    # What templatize leaves between the calls is not valid Python.
    return in_python("\n".join(_CALL.findall(templatize(source))))


def extracted() -> Iterator[tuple[str, Message]]:
    """Every marked text with its file, in an order that keeps neighbours together."""
    for pattern, read in (("playground/**/*.py", in_python), ("templates/**/*.html", in_template)):
        for name in sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern)):
            for message in read((ROOT / name).read_text(encoding="utf-8")):
                yield name, message


def load(path: Path) -> Catalog:
    return read_po(BytesIO(path.read_bytes()), locale=path.parents[1].name, abort_invalid=True)


def updated(old: Catalog) -> Catalog:
    new = Catalog(fuzzy=False, header_comment=old.header_comment, locale=old.locale)
    new.mime_headers = old.mime_headers
    for name, message in extracted():
        known = old.get(message.id, message.context)
        translation = known.string if known and not known.fuzzy else ""
        if message.pluralizable and not isinstance(translation, tuple | list):
            translation = (translation or "",) * new.num_plurals
        new.add(message.id, translation, [(name, 0)], context=message.context)
    for message in new:
        # Babel guesses format flags from any %, and a phrase's literal % is not a format.
        message.flags.clear()
    return new


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def untranslated(catalogue: Catalog) -> list[Message]:
    return [message for message in catalogue if message.id and not all(forms(message.string))]


def compiled(catalogue: Catalog) -> bytes:
    written = BytesIO()
    write_mo(written, catalogue)
    return written.getvalue()


def save(catalogue: Catalog, path: Path) -> None:
    written = BytesIO()
    write_po(written, catalogue, width=0, include_lineno=False)
    path.write_bytes(written.getvalue().rstrip() + b"\n")
    path.with_suffix(".mo").write_bytes(compiled(load(path)))


def main() -> int:
    missing = 0
    for path in catalogue_files():
        catalogue = updated(load(path))
        save(catalogue, path)
        gaps = untranslated(catalogue)
        for message in gaps:
            print(f"{message.locations[0][0]}: {forms(message.id)[0]}")
        print(f"{path.relative_to(ROOT)}: {len(gaps)} of {len(catalogue)} untranslated")
        missing += len(gaps)
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
