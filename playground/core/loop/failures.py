"""Say in plain words why a provider refused a request."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Endpoint
from playground.core.wire.reply import ProviderError

_LONGEST_WAIT_SECONDS = 30 * 24 * 3600


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks us to wait: in milliseconds, in seconds or until a date."""
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) / unit) <= _LONGEST_WAIT_SECONDS:
                return seconds
    if (until := _moment(headers.get("retry-after", ""))) is None:
        return None
    # The server's clock may differ from ours.
    seconds = max(0, until - (_moment(headers.get("date", "")) or time.time()))
    return seconds if seconds <= _LONGEST_WAIT_SECONDS else None


def _moment(text: str) -> int | None:
    with suppress(ValueError, OverflowError):
        if parsed := parsedate_tz(text):
            return mktime_tz(parsed)
    return None


def explain_status(
    status: int,
    error: ProviderError | None = None,
    endpoint: Endpoint | None = None,
    wait: float | None = None,
) -> Phrase:
    return _("HTTP %(status)s. %(cause)s", status=status, cause=_cause(status, error, endpoint, wait))


def _cause(status: int, error: ProviderError | None, endpoint: Endpoint | None, wait: float | None) -> Phrase:
    said = f"{error.code} {error.param} {error.message}".lower() if error else ""
    if status < 400:
        return _("The server redirects elsewhere, and redirects are not followed. Use the final base URL.")
    if status == 401:
        return _("The provider did not accept the key. Check it under Providers.")
    if status == 402 or "insufficient_quota" in said:
        return _("The account is out of credit or over its quota. Waiting will not help.")
    if status == 403:
        return _("The key is not allowed to do this. Check its permissions and the model.")
    if "previous_response" in said:
        return _("The provider does not have the earlier response. Set State to replay, and run again.")
    if "encrypted content is not supported" in said:
        return _('This model has no reasoning to include. Put {"include": null} in the extra body.')
    if "max_completion_tokens" in said and error and error.param == "max_tokens":
        return _(
            "This model takes its token cap as max_completion_tokens. Clear Token cap, and put that key "
            "in the extra body."
        )
    if status == 404 and ("model" in said or "deployment" in said):
        return _("The provider has no such model. Check the model's name.")
    if status in (404, 405) and endpoint == "responses":
        return _(
            "Nothing is at this address. Check the base URL, or try Chat Completions: "
            "not every server has Responses."
        )
    if status in (404, 405):
        return _("Nothing is at this address. Check the base URL; most end in /v1.")
    if status == 429 and wait is not None:
        seconds = f"{math.ceil(round(wait * 100, 6)) / 100:.10g}"
        return _("Rate limit reached. The provider asks you to wait %(seconds)s s.", seconds=seconds)
    if status == 429:
        return _("Rate limit reached. Wait a moment, then retry.")
    if status in (408, 504):
        return _("The provider timed out. Retrying often helps.")
    if status >= 500:
        return _("The provider failed on its side. Retrying often helps.")
    return _("The provider refused the request.")
