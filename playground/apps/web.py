"""What views share: reading a form's values, and the answers that carry no page."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.text import slugify

from playground.core.phrases import InputError, _
from playground.core.text import storable

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def typed(post: QueryDict, name: str) -> str:
    return storable(str(post.get(name, "")).replace("\r\n", "\n"))


def cleaned(form: forms.Form) -> dict[str, Any]:
    """Raises InputError with the first fault, after its field's label if that has one."""
    for name, errors in form.errors.items():
        label, cause = name in form.fields and form.fields[name].label, str(errors[0])
        raise InputError(
            _("%(name)s: %(cause)s", name=str(label), cause=cause) if label else _("%(cause)s", cause=cause)
        )
    return form.cleaned_data


def whole_number(text: str | None) -> int:
    """From a link or a hidden field, where anything else counts as 0."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0


def browser_offsets(text: str) -> Callable[[int], int]:
    """Turns an offset in the text into the browser's, which counts UTF-16 units."""
    wide = [] if text.isascii() else [found.start() for found in _TWO_UNITS.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def local_path(path: str) -> str:
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else "/"


def go_to(url: str) -> HttpResponse:
    return HttpResponse(headers={"HX-Redirect": url})


def reload_page() -> HttpResponse:
    return HttpResponse(headers={"HX-Refresh": "true"})


def download(text: str | bytes, title: str, suffix: str, content_type: str) -> HttpResponse:
    return HttpResponse(text, headers=download_headers(title, suffix, content_type))


def download_headers(title: str, suffix: str, content_type: str) -> dict[str, str]:
    name = f"{slugify(title, allow_unicode=True)[:60] or 'session'}{suffix}"
    return {
        "Content-Type": f"{content_type}; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, name) or "",
    }
