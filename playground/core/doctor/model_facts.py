"""What is known about OpenAI's models. Largely second-hand, and true as of one day."""

import re
from dataclasses import dataclass, replace
from typing import Literal

AS_OF = "2027-01-02"


@dataclass(frozen=True)
class ModelFacts:
    # "always", only at effort "none", also when the request sets no effort, or "never".
    tools_on_chat: Literal["always", "none", "none or unset", "never"] = "always"
    # What applies when the request sets no effort. None for a model that cannot reason.
    default_effort: str | None = "medium"
    refused_efforts: tuple[str, ...] = ()
    refused_on_chat: tuple[str, ...] = ("max_tokens", "stop")
    may_refuse_n: bool = False
    # "disputed": documented as too old, but reported to work.
    tool_search: Literal["yes", "no", "too old", "disputed"] = "yes"
    async_tools: bool = False
    shutdown: str | None = None
    # An unverified row gives warnings where another would give errors.
    verified: bool = True

    def reasons_at(self, effort: str | None) -> bool:
        return self.default_effort is not None and (effort or self.default_effort) != "none"


_GPT_4 = ModelFacts(default_effort=None, refused_on_chat=(), tool_search="too old", shutdown="2027-01-14")
_GPT_5 = ModelFacts(refused_efforts=("none",), tool_search="too old", shutdown="2026-12-11")
_GPT_5_2 = ModelFacts(default_effort="none", tool_search="disputed")
_GPT_5_4 = ModelFacts(tools_on_chat="none", default_effort="none")
_GPT_6 = ModelFacts(tools_on_chat="never", may_refuse_n=True, async_tools=True)

# The first pattern that matches the whole name, less its date, decides.
MODELS = {
    r"gpt-(4o|4\.1)(-mini)?": _GPT_4,
    r"gpt-4\.1-nano": replace(_GPT_4, shutdown=None),
    r"gpt-5(-mini|-nano)?": _GPT_5,
    r"o3|o4-mini": _GPT_5,
    r"o[134](-mini|-pro)?": replace(_GPT_5, refused_on_chat=("max_tokens",)),
    r"gpt-5\.1": replace(_GPT_5_2, tool_search="too old", shutdown="2027-04-01"),
    r"gpt-5\.2": _GPT_5_2,
    r"gpt-5\.4-nano": replace(_GPT_5_4, tool_search="no", shutdown="2027-04-01"),
    r"gpt-5\.5": ModelFacts(tools_on_chat="none or unset"),
    r"gpt-5\.4|gpt-5\.[45]-mini": _GPT_5_4,
    r"gpt-5\.6(-[a-z]+)?": ModelFacts(tools_on_chat="none", refused_efforts=("minimal",), may_refuse_n=True),
    r"gpt-6-(sol|luna)": replace(_GPT_6, tools_on_chat="none"),
    r"gpt-6-astra": replace(_GPT_6, refused_efforts=("none", "minimal")),
    r"gpt-6\.1-sol": replace(_GPT_6, refused_efforts=("none",)),
    r"gpt-6\.2-sol": replace(_GPT_6, refused_efforts=("none",), verified=False),
    r"gpt-6\.1-terra|gpt-6\.2-[a-z]+|gpt-6\.3-astra": replace(_GPT_6, verified=False),
}


def facts_about(model: str) -> ModelFacts | None:
    base = model.split(":")[1] if is_fine_tuned(model) else model
    name = re.sub(r"-\d{4}-\d\d-\d\d$", "", base)
    return next((facts for pattern, facts in MODELS.items() if re.fullmatch(pattern, name)), None)


def is_fine_tuned(model: str) -> bool:
    return model.startswith("ft:")
