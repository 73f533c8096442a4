"""Which keywords strict mode takes, for each kind of model."""

from typing import Literal

Profile = Literal["openai", "azure", "fine_tuned"]

FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
REFUSED_AT_ROOT = ("anyOf", "oneOf", "allOf", "enum", "not")
REFUSED = frozenset(
    {"allOf", "oneOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "dependencies"}
    | {"propertyNames", "minProperties", "maxProperties", "unevaluatedProperties"}
    | {"contains", "minContains", "maxContains", "uniqueItems", "unevaluatedItems"}
    | {"contentEncoding", "contentMediaType", "contentSchema"}
    | {"$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef"}
)
# OpenAI's guide, its SDKs and reports from users disagree about these.
DISPUTED = frozenset({"minLength", "maxLength", "patternProperties", "prefixItems", "default"})
LOST_BY_FINE_TUNES = frozenset(
    {"minLength", "maxLength", "pattern", "format", "minimum", "maximum", "multipleOf"}
    | {"minItems", "maxItems", "patternProperties"}
)
DOUBTED_ON_AZURE = LOST_BY_FINE_TUNES | {"exclusiveMinimum", "exclusiveMaximum", "default"}
# These describe a value and do not restrict it.
ANNOTATIONS = frozenset(
    {"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment"}
)
