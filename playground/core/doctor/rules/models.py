"""What a particular model refuses. A model that is not in the table gets no finding."""

from dataclasses import replace

from playground.core.doctor.edits import removing, renaming, setting
from playground.core.doctor.model_facts import AS_OF, ModelFacts, facts_about
from playground.core.doctor.rules.faults import Findings, error, param, warning
from playground.core.doctor.rules.settings import place_of, unrecognized, value_at
from playground.core.doctor.shapes import kind_of
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Endpoint

# Each with the value that asks for nothing, and is therefore accepted.
_SAMPLING = {"temperature": 1, "top_p": 1, "logprobs": False, "top_logprobs": 0}
_TOOL_RULES = ("tools-need-responses", "reasoning-with-tools")


def check_model(body: Json, endpoint: Endpoint) -> Findings:
    model = as_string(body.get("model"))
    if not (facts := facts_about(model)):
        return
    effort = as_string(value_at(body, place_of("reasoning_effort", endpoint)))
    yield from _check_effort(model, facts, effort, endpoint)
    refusals = list(
        _check_chat(body, model, facts, effort)
        if endpoint == "chat"
        else _check_tool_features(body, model, facts)
    )
    # Setting the effort to none, which the tools need anyway, makes sampling settings valid again.
    cured = _has_function_tools(body) and any(f.rule == "reasoning-with-tools" for f in refusals)
    if facts.reasons_at(effort) and not cured:
        refusals += _check_sampling(body, model, endpoint)
    for finding in refusals:
        # What is known about function tools is not known about the deprecated functions.
        if not facts.verified or (finding.rule in _TOOL_RULES and not _has_function_tools(body)):
            message = _unverified(finding.message)
            finding = replace(finding, severity="warning", message=message, refusal=None, offer=None)
        yield finding
    if facts.shutdown:
        message = _("%(model)s is due to be shut down on %(date)s.", model=model, date=facts.shutdown)
        if facts.shutdown <= AS_OF:
            message = _("%(model)s was due to be shut down by %(date)s.", model=model, date=facts.shutdown)
        yield warning("model-shutdown", ("model",), message)


def _unverified(message: Phrase) -> Phrase:
    return _("Not verified for this model: %(finding)s", finding=message)


def _unsupported(name: str, advice: str = "") -> ApiRefusal:
    complaint = f"Unsupported parameter: '{name}' is not supported with this model.{advice}"
    return ApiRefusal(complaint, name, "unsupported_parameter")


def _unsupported_value(name: str, value: object, advice: str = "") -> ApiRefusal:
    complaint = f"Unsupported value: '{name}' does not support {value!r} with this model.{advice}"
    return ApiRefusal(complaint, name, "unsupported_value")


def _sampling_refusal(key: str, value: float, endpoint: Endpoint) -> ApiRefusal:
    if endpoint == "chat" and key == "temperature":
        return _unsupported_value(key, value, " Only the default (1) value is supported.")
    if endpoint == "chat":
        return _unsupported(key)
    if key == "top_logprobs":
        return ApiRefusal("logprobs are not supported with reasoning models.", key, "unsupported_parameter")
    return replace(_unsupported(key), code=None)


def _check_effort(model: str, facts: ModelFacts, effort: str, endpoint: Endpoint) -> Findings:
    path = place_of("reasoning_effort", endpoint)
    if effort and facts.default_effort is None:
        message = _("%(model)s does not reason, so it takes no effort.", model=model)
        refusal = unrecognized(param(path)) if endpoint == "chat" else _unsupported(param(path))
        yield error("effort-refused", path, message, refusal, removing(path))
    elif effort in facts.refused_efforts:
        message = _("%(model)s does not take the effort %(effort)s.", model=model, effort=effort)
        refusal = _unsupported_value(param(path), effort)
        if endpoint == "responses":
            complaint = f"Unsupported value: '{effort}' is not supported with the '{model}' model."
            refusal = replace(refusal, message=complaint)
        yield error("effort-refused", path, message, refusal, setting(path, "low"))


def _check_sampling(body: Json, model: str, endpoint: Endpoint) -> Findings:
    for key, neutral in _SAMPLING.items():
        if isinstance(body.get(key), int | float) and body[key] != neutral:
            message = _("%(model)s refuses %(key)s while it reasons.", model=model, key=key)
            yield error(
                "sampling-with-reasoning",
                (key,),
                message,
                _sampling_refusal(key, body[key], endpoint),
                removing((key,)),
            )


def _has_function_tools(body: Json) -> bool:
    return any(kind_of(as_object(tool)) == "function" for tool in as_list(body.get("tools")))


def _check_chat(body: Json, model: str, facts: ModelFacts, effort: str) -> Findings:
    if body.get("functions") or _has_function_tools(body):
        complaint = (
            f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
        refusal = ApiRefusal(complaint, "reasoning_effort")
        if facts.tools_on_chat == "never":
            message = _("%(model)s takes no function tools on Chat Completions. Use Responses.", model=model)
            yield error("tools-need-responses", ("model",), message, refusal)
        elif facts.reasons_at(effort) and (
            facts.tools_on_chat == "none" or (facts.tools_on_chat == "none or unset" and effort)
        ):
            message = _(
                "On Chat Completions, %(model)s takes function tools only with reasoning_effort none. "
                "Set that, or use Responses.",
                model=model,
            )
            at = ("reasoning_effort" if "reasoning_effort" in body else "model",)
            yield error("reasoning-with-tools", at, message, refusal, setting(("reasoning_effort",), "none"))
    for key in facts.refused_on_chat:
        if body.get(key) is None:
            continue
        message, advice, repair = _("%(model)s refuses %(key)s.", model=model, key=key), "", removing((key,))
        if key == "max_tokens":
            message = _("%(model)s takes max_completion_tokens in place of max_tokens.", model=model)
            advice = " Use 'max_completion_tokens' instead."
            repair = (
                repair if body.get("max_completion_tokens") else renaming((), key, "max_completion_tokens")
            )
        yield error("setting-refused", (key,), message, _unsupported(key, advice), repair)
    if facts.may_refuse_n and body.get("n") is not None:
        message = _("%(model)s may refuse n, even when it is 1.", model=model)
        yield warning("n-refused", ("n",), message, removing(("n",)) if body["n"] == 1 else None)


def _check_tool_features(body: Json, model: str, facts: ModelFacts) -> Findings:
    for index, tool in enumerate(map(as_object, as_list(body.get("tools")))):
        if tool.get("type") == "tool_search" and facts.tool_search != "yes":
            message = _("tool_search needs gpt-5.4 or later, not %(model)s.", model=model)
            if facts.tool_search == "no":
                message = _("%(model)s refuses %(key)s.", model=model, key="tool_search")
            if facts.tool_search == "disputed":
                yield warning("feature-refused", ("tools", index), _unverified(message))
            else:
                refusal = ApiRefusal(f"Tool 'tool_search' is not supported with {model}.", "tools")
                yield error("feature-refused", ("tools", index), message, refusal)
        if tool.get("async") and not facts.async_tools:
            path = ("tools", index, "async")
            message = _("async tools need gpt-6-astra or later, not %(model)s.", model=model)
            refusal = ApiRefusal(f"Async tools are not supported with {model}.", "tools", "unsupported_value")
            yield error("feature-refused", path, message, refusal, removing(path))
