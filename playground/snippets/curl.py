"""The first request as a curl command."""

import shlex

from playground import jsontext
from playground.snippets.job import Job, Snippet
from playground.snippets.literals import json_escape, visible
from playground.snippets.templating import render
from playground.wire.conversation import ENDPOINT_PATHS


def write_curl(job: Job) -> Snippet:
    slots = {
        "base_url": shlex.quote(job.base_url or ""),
        "path": ENDPOINT_PATHS[job.origin.endpoint],
        # The shell expands nothing in a quoted here-document, and no line of JSON can be its end mark.
        "body": visible(jsontext.pretty(job.body), json_escape),
    }
    variables = " ".join(map("=".join, job.variables.items()))
    return Snippet(render("request.sh", job.features, slots), "request.sh", f"{variables} sh request.sh")
