"""Nothing pasted here is stored, unless it is opened as a session; a key never is."""

import json
from typing import get_args

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.doctor.opening import open_request
from playground.apps.doctor.report import Report
from playground.apps.web import go_to, typed
from playground.core import jsontext
from playground.core.doctor.intake import Examination, examine, without_keys
from playground.core.phrases import InputError, _
from playground.core.schemas.keywords import Profile
from playground.core.wire.conversation import ENDPOINT_NAMES
from playground.core.wire.requests import endpoint_of

EXAMPLE = """{
  "model": "gpt-5.4",
  "input": [
    {"role": "user", "content": "What's the weather in Tokyo?"},
    {"type": "function_call", "call_id": "call_1",
     "name": "get_weather", "arguments": "{\\"city\\":\\"Tokyo\\"}"},
    {"role": "tool", "tool_call_id": "call_1", "content": "21 °C"}
  ],
  "tools": [
    {
      "type": "function",
      "function": {
        "name": "get_weather",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
        "strict": true
      }
    }
  ]
}"""


@require_GET
def page(request: SignedIn) -> HttpResponse:
    return render(request, "doctor/page.html")


def _examine(request: SignedIn, text: str) -> Examination:
    endpoint = next((name for name in ENDPOINT_NAMES if name == request.POST.get("endpoint")), None)
    profile = next((name for name in get_args(Profile) if name == request.POST.get("profile")), None)
    return examine(text, endpoint=endpoint, error_text=typed(request.POST, "error"), profile=profile)


@require_POST
def check(request: SignedIn) -> HttpResponse:
    post = request.POST
    text = pasted = typed(post, "text")
    if upload := request.FILES.get("file"):
        text = jsontext.decode(upload.read())
    elif post.get("example"):
        text = EXAMPLE
    elif "previous" in post:
        text = typed(post, "previous")
    is_replaced = text != pasted or "repair" in post
    error_text = typed(post, "error")
    context: dict[str, object] = {"converting": post.get("convert")}
    try:
        if (text + error_text).strip():
            examination = _examine(request, text)
            if "repair" in post:
                repaired = _repaired(examination, post.get("repair", ""))
                text = jsontext.pretty(repaired)
                # The command or call that chose the endpoint and the profile is now gone.
                endpoint, profile = examination.endpoint, examination.profile
                if examination.kind == "curl" or (
                    examination.kind == "request" and endpoint != endpoint_of(repaired)
                ):
                    context["endpoint"] = endpoint
                context["profile"] = None if profile == "openai" else profile
                examination = examine(text, endpoint=endpoint, error_text=error_text, profile=profile)
            context["report"] = Report(examination)
    except InputError as error:
        context["failure"] = error.message
    text, clean_error = without_keys(text), without_keys(error_text, seen_in=text)
    choices = {name: context.get(name) or post.get(name, "") for name in ("endpoint", "profile")}
    if is_replaced and pasted.strip():
        # Undoing swaps the two texts, so what was typed since is not lost either.
        context["undone"] = undone = "previous" in post and post.get("redo") != "true"
        context["undo"] = json.dumps({"previous": without_keys(pasted), "redo": undone})
    context |= {
        "text": text,
        "fields": json.dumps({"text": text, "error": clean_error, **choices}, ensure_ascii=False),
        "refill": text != pasted,
        "error": clean_error,
        "refill_error": clean_error != error_text,
    }
    return render(request, "doctor/checked.html", context)


def _repaired(examination: Examination, which: str) -> object:
    if examination.check is None:
        raise InputError(_("There is nothing here to repair."))
    for number, finding in enumerate(examination.findings, 1):
        if which == str(number) and finding.repair:
            return finding.repair.apply(examination.document)
    return examination.repaired() if which == "all" else examination.document


@require_POST
def open_as_session(request: SignedIn) -> HttpResponse:
    examination = _examine(request, typed(request.POST, "text"))
    if examination.request is None or examination.endpoint is None:
        raise InputError(_("Only a request can be opened as a session."))
    session = open_request(request.user, examination.request, examination.endpoint)
    return go_to(session.get_absolute_url())
