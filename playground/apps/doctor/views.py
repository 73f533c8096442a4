"""Nothing pasted here is stored, unless it is opened as a session; a key never is."""

import json
import re
from dataclasses import replace
from typing import get_args

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.doctor.implied import Implied, recall, remember
from playground.apps.doctor.opening import open_request
from playground.apps.doctor.report import DoctorReport, location_of
from playground.apps.web import go_to, typed
from playground.core import jsontext
from playground.core.doctor.intake import Examination, examine, without_keys
from playground.core.doctor.places import place_of_error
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


def _examine(post: QueryDict, text: str, error_text: str, implied: Implied) -> Examination:
    """What the person chose comes before what a replaced command implied."""
    endpoint = next(
        (name for name in ENDPOINT_NAMES if name == (post.get("endpoint") or implied.endpoint)), None
    )
    profile = next(
        (name for name in get_args(Profile) if name == (post.get("profile") or implied.profile)), None
    )
    return examine(text, endpoint=endpoint, error_text=error_text, profile=profile, provider=implied.provider)


@require_POST
def check(request: SignedIn) -> HttpResponse:
    post = request.POST
    text = pasted = typed(post, "text")
    error_text = pasted_error = typed(post, "error")
    if upload := request.FILES.get("file"):
        text = re.sub(r"\r\n?", "\n", jsontext.decode(upload.read()))
    elif post.get("example"):
        text = EXAMPLE
    elif "previous" in post:
        text, error_text = typed(post, "previous"), typed(post, "previous_error") or error_text
    is_replaced = text != pasted or "repair" in post
    implied = recall(post.get("implied", ""), text)
    context: dict[str, object] = {"converting": post.get("convert")}
    try:
        if (text + error_text).strip():
            examination = _examine(post, text, error_text, implied)
            if "repair" in post:
                text, implied = _repair(examination, post, implied)
                examination = _examine(post, text, error_text, implied)
                if examination.error and not _may_still_get_its_error(examination):
                    examination, error_text = replace(examination, error=None), ""
                    context["cleared_error"] = True
            context["report"] = DoctorReport(examination, without_keys(text))
    except InputError as error:
        shown = without_keys(text)
        context |= {
            "failure": error.message,
            "failure_mark": location_of(shown, place_of_error(shown, error)),
        }
    text, error_text = without_keys(text), without_keys(error_text, seen_in=text)
    if is_replaced and pasted.strip():
        # Undoing swaps the two texts, so what was typed since is not lost either.
        context["undone"] = undone = "previous" in post and post.get("redo") != "true"
        undo = {"previous": without_keys(pasted), "implied": post.get("implied", ""), "redo": undone}
        if context.get("cleared_error"):
            undo["previous_error"] = without_keys(pasted_error, seen_in=pasted)
        context["undo"] = json.dumps(undo)
    fields = {"text": text, "error": error_text, "implied": remember(implied, text)}
    choices = {name: post.get(name, "") for name in ("endpoint", "profile")}
    context |= {
        **fields,
        "fields": json.dumps(fields | choices, ensure_ascii=False),
        "refill": text != pasted,
        "refill_error": error_text != pasted_error,
    }
    return render(request, "doctor/checked.html", context)


def _repair(examination: Examination, post: QueryDict, implied: Implied) -> tuple[str, Implied]:
    """The repaired text, and what it no longer says of itself now that its command or call is gone."""
    repaired = _repaired(examination, post.get("repair", ""))
    endpoint, profile = implied.endpoint, implied.profile
    if examination.kind in ("request", "curl") and not post.get("endpoint"):
        endpoint = "" if examination.endpoint == endpoint_of(repaired) else examination.endpoint or ""
    if examination.profile != "openai" and not post.get("profile"):
        profile = examination.profile
    return jsontext.pretty(repaired), Implied(endpoint, profile, examination.provider)


def _may_still_get_its_error(examination: Examination) -> bool:
    at = (examination.error and examination.error.at) or ""
    faults = (finding.at for finding in examination.findings if finding.severity == "error")
    return any(f"{fault}/".startswith(f"{at}/") or at.startswith(f"{fault}/") for fault in faults)


def _repaired(examination: Examination, which: str) -> object:
    if examination.check is None:
        raise InputError(_("There is nothing here to repair."))
    for number, finding in enumerate(examination.findings, 1):
        if which == str(number) and finding.repair:
            return finding.repair.apply(examination.document)
    return examination.repaired() if which == "all" else examination.document


@require_POST
def open_as_session(request: SignedIn) -> HttpResponse:
    text = typed(request.POST, "text")
    examination = _examine(request.POST, text, "", recall(request.POST.get("implied", ""), text))
    if examination.request is None or examination.endpoint is None:
        raise InputError(_("Only a request can be opened as a session."))
    session = open_request(request.user, examination.request, examination.endpoint)
    return go_to(session.get_absolute_url())
