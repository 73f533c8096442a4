"""The first request as a curl command."""

import shlex

from playground.core import jsontext
from playground.core.code_export.literals import json_escape, visible
from playground.core.code_export.spec import ProgramSpec, Snippet
from playground.core.code_export.templating import render
from playground.core.wire.conversation import ENDPOINT_PATHS


def write_curl(spec: ProgramSpec) -> Snippet:
    slots = {
        "base_url": shlex.quote(spec.base_url or ""),
        "path": ENDPOINT_PATHS[spec.origin.endpoint],
        # The shell expands nothing in a quoted here-document, and no line of JSON can be its end mark.
        "body": visible(jsontext.pretty(spec.body), json_escape),
    }
    variables = " ".join(map("=".join, spec.variables.items()))
    return Snippet(render("request.sh", spec.features, slots), "request.sh", f"{variables} sh request.sh")
