"""What the API's errors mean. The first row whose phrase is in the code or the message decides."""

from dataclasses import dataclass

from playground.core.phrases import Phrase, _


@dataclass(frozen=True)
class Meaning:
    # Lower case; any one is enough.
    phrases: tuple[str, ...]
    meaning: Phrase
    advice: Phrase
    # The rules of the request check that find this fault.
    rules: tuple[str, ...] = ()


_FIX_SCHEMA = _("Change the schema at the place that context names, or turn strict off.")
_NEST = _("Nest the fields on Chat Completions; keep them flat on Responses.")

MEANINGS = (
    Meaning(
        ("could not parse the json body",),
        _("The body of the request is not valid JSON."),
        _("Look for a trailing comma, curly quotes, Python's True or None, or quotes lost in the shell."),
    ),
    Meaning(
        ("unsupported_content_type", "unsupported content type"),
        _("The request does not say that its body is JSON."),
        _("Send the header Content-Type: application/json."),
    ),
    Meaning(
        ("to be false",),
        _("Strict mode needs every object to be closed."),
        _('Add "additionalProperties": false to the object, and to every object inside it.'),
    ),
    Meaning(
        ("extra required key",),
        _('"required" names a field that the object does not have.'),
        _('Remove the name from "required". A dictionary with free keys does not count as a field.'),
    ),
    Meaning(
        ("including every key",),
        _("Strict mode needs every field to be required."),
        _('List the field in "required". To keep it optional, allow null.'),
    ),
    Meaning(
        ("is not permitted", "not a valid format", "$ref cannot have"),
        _("The schema uses a keyword or format that strict mode does not take there."),
        _FIX_SCHEMA,
    ),
    Meaning(
        ("must have a 'type' key", "missing items", "missing properties"),
        _("A part of the schema does not say what it holds."),
        _("Give every part a type, every array its items and every object its properties."),
    ),
    Meaning(
        ("exceeds limit of",),
        _("The schema is larger or deeper than strict mode allows."),
        _("Flatten it, shorten its enums, or split the tool."),
    ),
    Meaning(("invalid schema for",), _("The API refuses the schema."), _FIX_SCHEMA),
    Meaning(
        ("must be followed by tool messages", "no tool output found"),
        _("The model made a call, and the request goes on without its result."),
        _(
            "Send one result for every call, failed ones too. "
            "On Chat Completions they must directly follow the assistant's message."
        ),
        ("missing-tool-result", "misplaced-result", "wrong-result-id"),
    ),
    Meaning(
        ("not found in 'tool_calls'", "must be a response", "no tool call found"),
        _("A result answers a call that the request does not contain."),
        _("Send the model's call before its result, with the same id. On Responses that is call_id, not id."),
        ("wrong-result-id", "orphan-tool-result", "misplaced-result"),
    ),
    Meaning(
        ("without its required 'reasoning' item",),
        _("An item was replayed with its id, but without the reasoning that led to it."),
        _("Replay every output item in order, or leave out the items' ids."),
        ("reasoning-dropped",),
    ),
    Meaning(
        ("without its required following item",),
        _("A reasoning item was replayed without the call or message that followed it."),
        _("Replay every output item in order, or drop the reasoning item."),
        ("reasoning-alone",),
    ),
    Meaning(
        ("items are not persisted",),
        _("The request refers to an item by id, but store was false, so the item was not kept."),
        _("Replay whole items, and reasoning with its encrypted_content, or set store to true."),
        ("item-not-stored",),
    ),
    Meaning(
        ("invalid_encrypted_content", "could not be verified"),
        _("The reasoning came from another organisation or provider, or was altered."),
        _("Drop the reasoning items when you change key or provider."),
    ),
    Meaning(
        ("previous response with id", "previous_response_not_found", "id that begins with 'resp'"),
        _("The previous response was not stored, has expired or belongs to another project."),
        _("Store the earlier response, or replay the whole history in input."),
        ("not-a-response-id",),
    ),
    Meaning(
        ("missing namespace for",),
        _("A call was replayed without its namespace."),
        _("Keep the namespace of each call as the model gave it."),
        ("namespace-dropped",),
    ),
    Meaning(
        ("this parameter has moved to",),
        _("A Chat Completions setting was sent to Responses."),
        _("Move it to the place that the error names, or convert the request."),
        ("other-endpoint-field",),
    ),
    Meaning(
        ("invalid value: 'tool'",),
        _("Responses has no role tool."),
        _("Send the result as a function_call_output item with its call_id."),
        ("foreign-item",),
    ),
    Meaning(
        ("no function named", "not found in 'tools' parameter"),
        _("tool_choice names a tool that the request does not have."),
        _("Correct the name, or add the tool."),
        ("unknown-choice", "choice-kind"),
    ),
    Meaning(
        ("only allowed when 'tools'", "must be specified with 'tools'"),
        _("A tool setting was sent without any tools."),
        _("Leave out tool_choice and parallel_tool_calls when there are no tools."),
        ("option-without-tools",),
    ),
    Meaning(
        ("must contain the word 'json'",),
        _('JSON mode needs the word "json" in a message.'),
        _("Ask for JSON in a message. On Responses, instructions do not count."),
        ("json-word-missing",),
    ),
    Meaning(
        ("function tools with reasoning_effort",),
        _("This model does not reason and call tools together on Chat Completions."),
        _("Use Responses, or set reasoning_effort to none if the model allows it."),
        ("reasoning-with-tools", "tools-need-responses"),
    ),
    Meaning(
        ("use 'max_completion_tokens'",),
        _("This model no longer takes max_tokens."),
        _("Rename it to max_completion_tokens."),
    ),
    Meaning(
        ("with this model", "not supported with", "unsupported_value", "unsupported_parameter"),
        _("This model does not take the setting, or not with this value."),
        _("Leave the setting out. While a model reasons, it refuses temperature, top_p and logprobs."),
    ),
    Meaning(
        ("required parameter: 'tools[", "required parameter: 'tool_choice."),
        _("A tool, call or choice has the other endpoint's shape."),
        _NEST,
    ),
    Meaning(
        ("missing required parameter", "missing parameter", "provide a model", "missing_required_parameter"),
        _("A required key is missing."),
        _("Add it. If its fields are there, check that they have this endpoint's shape."),
    ),
    Meaning(
        ("unknown parameter", "unrecognized request argument"),
        _("The request has a key that this endpoint does not know."),
        _("Remove it. It may belong to the other endpoint, or come from dumping an SDK object."),
    ),
    Meaning(
        ("does not match pattern",),
        _("A name has a character that is not allowed."),
        _("Use only a-z, A-Z, 0-9, _ and -."),
    ),
    Meaning(
        ("string too long",),
        _("A name or other string is too long."),
        _("Shorten it. A tool's name may have 64 characters on Chat Completions and 128 on Responses."),
    ),
    Meaning(
        ("array too long",),
        _("A list is too long."),
        _("Send fewer entries. Chat Completions takes 128 tools."),
    ),
    Meaning(
        ("image urls are only allowed",),
        _("Chat Completions takes images only in user messages."),
        _("Send the image in a user message after the results, or use Responses."),
        ("part-type",),
    ),
    Meaning(("empty array",), _("A list is empty."), _("Leave the key out when there is nothing to list.")),
    Meaning(
        ("invalid type", "expected a string, got null"),
        _("A value has the wrong type."),
        _(
            "Give it the type that the error names. "
            "Arguments and results are strings: serialise them as JSON."
        ),
    ),
    Meaning(
        ("invalid value", "minimum value", "maximum value"),
        _("A value is not among those allowed."),
        _("Use one that the error lists."),
    ),
    Meaning(
        ("invalid_api_key", "incorrect api key", "provide an api key"),
        _("The key is missing or was not accepted."),
        _("Check the key, and that it belongs to this base URL."),
    ),
    Meaning(
        ("insufficient_quota", "exceeded your current quota"),
        _("The account has no credit left."),
        _("Check its billing and limits. Retrying does not help."),
    ),
    Meaning(
        ("rate_limit", "rate limit"),
        _("Too many requests or tokens were sent in a short time."),
        _("Wait and retry, with growing pauses."),
    ),
    Meaning(
        ("model_not_found", "does not exist or you do not have access", "deploymentnotfound"),
        _("The model is unknown, shut down or not open to this key."),
        _("Check its name. On Azure it is the name of the deployment."),
    ),
    Meaning(
        ("context_length_exceeded", "maximum context length", "context window"),
        _("The conversation and tools are too long for the model."),
        _("Shorten results or drop old turns, keeping each call together with its result."),
    ),
    Meaning(
        ("content_filter", "content management policy"),
        _("The provider's content filter blocked the request."),
        _("Reword the prompt."),
    ),
    Meaning(
        ("server_error", "server had an error", "overloaded"),
        _("The fault is the provider's, not the request's."),
        _("Retry after a pause."),
    ),
)

UNKNOWN = Meaning(
    (),
    _("This is not an error that the doctor knows."),
    _("Paste the request with it to have the request checked."),
)
