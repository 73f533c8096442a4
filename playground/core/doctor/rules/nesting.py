"""The one difference that tools, choices, grammars and output formats share: nested or flat."""

from playground.core.doctor.edits import Path, changing, setting
from playground.core.doctor.rules.faults import (
    Findings,
    error,
    missing,
    missing_parameter,
)
from playground.core.doctor.shapes import reshaped
from playground.core.jsontext import Json
from playground.core.phrases import _
from playground.core.wire.conversation import Endpoint


def check_shape(
    rule: str, part: Json, path: Path, kind: str, endpoint: Endpoint, needs: str, wrapper: str = ""
) -> Findings:
    """Nested on Chat Completions, flat on Responses. `needs` is the key that Responses misses first."""
    wrapper = wrapper or kind
    nested = isinstance(part.get(wrapper), dict)
    if endpoint == "chat" and not nested:
        message = _(
            'On Chat Completions these fields go inside "%(key)s". The flat form is for Responses.',
            key=wrapper,
        )
        label, lacks = _('Nest the fields inside "%(key)s"', key=wrapper), wrapper
    elif endpoint == "responses" and nested:
        message = _('Responses has no "%(key)s" wrapper: its fields go beside "type".', key=wrapper)
        label, lacks = _('Move the fields out of "%(key)s"', key=wrapper), needs
    else:
        if "type" not in part:
            yield missing(path, "type", setting((*path, "type"), kind))
        return
    repair = changing(path, lambda old: reshaped(old, kind, endpoint, wrapper), label)
    yield error(
        rule, path, message, missing_parameter((*path, lacks)), repair if nested or needs in part else None
    )
