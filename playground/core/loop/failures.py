"""Say in plain words why a provider refused a request."""

from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Endpoint
from playground.core.wire.reply import ProviderError


def explain_status(
    status: int,
    error: ProviderError | None = None,
    endpoint: Endpoint | None = None,
    retry_after: int | None = None,
) -> Phrase:
    return _("HTTP %(status)s. %(cause)s", status=status, cause=_cause(status, error, endpoint, retry_after))


def _cause(
    status: int, error: ProviderError | None, endpoint: Endpoint | None, retry_after: int | None
) -> Phrase:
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
    if status == 404 and ("model" in said or "deployment" in said):
        return _("The provider has no such model. Check the model's name.")
    if status in (404, 405) and endpoint == "responses":
        return _(
            "Nothing is at this address. Check the base URL, or try Chat Completions: "
            "not every server has Responses."
        )
    if status in (404, 405):
        return _("Nothing is at this address. Check the base URL; most end in /v1.")
    if status == 429 and retry_after is not None:
        return _("Rate limit reached. The provider asks you to wait %(seconds)s s.", seconds=retry_after)
    if status == 429:
        return _("Rate limit reached. Wait a moment, then retry.")
    if status in (408, 504):
        return _("The provider timed out. Retrying often helps.")
    if status >= 500:
        return _("The provider failed on its side. Retrying often helps.")
    return _("The provider refused the request.")
