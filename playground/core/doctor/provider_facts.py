"""Where providers differ from OpenAI. Each fact names its source, as read in January 2027.

A server can be at any address, so nothing may depend on finding its row: what is sent to a provider that
is not listed must either work or be refused aloud.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playground.core.doctor.model_facts import is_fine_tuned
from playground.core.schemas.keywords import Profile
from playground.core.wire.conversation import Endpoint

ENCRYPTED_REASONING = "reasoning.encrypted_content"
TOKEN_CAP_KEYS = ("max_completion_tokens", "max_tokens", "max_output_tokens")

_OPENAI_REASONING_MODEL = re.compile(r"(?:^|[/:.])(?:gpt-?(?:[5-9]|[12]\d)|o[1-9]\b|codex)", re.IGNORECASE)
_OPENAI_PLAIN_MODEL = re.compile(r"gpt-?[34]", re.IGNORECASE)


@dataclass(frozen=True)
class ProviderFacts:
    name: str = ""
    # A pattern for the whole of host:port.
    address: str = ""
    # The keys by which it caps tokens on Chat Completions. The first is the one to send.
    token_caps: tuple[str, ...] = ()
    # It takes OpenAI's keys and no others.
    closed: bool = False
    # Top-level keys that it takes and OpenAI does not.
    own_keys: Mapping[Endpoint, tuple[str, ...]] = field(default_factory=dict)
    # False if it never keeps a response. Otherwise each reply says whether it was kept.
    may_store: bool = True
    # With store false, it returns reasoning that can be sent back only if `include` asks for it.
    withholds_reasoning: bool = False
    # False if a model with one of OpenAI's names is only an alias there.
    has_openai_models: bool = True
    strict_profile: Profile = "openai"

    def token_cap_key(self, endpoint: Endpoint, model: str) -> str:
        if endpoint == "responses":
            return "max_output_tokens"
        if self.token_caps:
            return self.token_caps[0]
        # Servers that lack the newer key ignore it in silence, whereas a model that refuses the older one
        # says so. Sending both is refused by OpenAI (github.com/langchain-ai/langgraph/issues/5943).
        return "max_completion_tokens" if _OPENAI_REASONING_MODEL.search(model) else "max_tokens"

    def must_ask_for_reasoning(self, model: str) -> bool:
        """A model that cannot reason refuses the request (github.com/microsoft/amplifier/issues/199)."""
        return self.withholds_reasoning and not _OPENAI_PLAIN_MODEL.search(model)

    def profile(self, model: str) -> Profile:
        """Which strict-mode rules apply."""
        return "fine_tuned" if is_fine_tuned(model.strip()) or ".ft-" in model else self.strict_profile


UNLISTED = ProviderFacts()
# The request types of the openai package, 3.77.
OPENAI = ProviderFacts(
    "OpenAI", r"([\w-]+\.)?api\.openai\.com(:443)?", ("max_completion_tokens", "max_tokens"), closed=True
)
_OPENROUTER_KEYS = (
    *("provider", "models", "plugins", "cache_control", "debug", "deferred_tools", "image_config"),
    *("session_id", "stop_server_tools_when", "top_k", "trace"),
)

# By the name of the preset, where there is one.
PROVIDERS = {
    "openai": OPENAI,
    # MicrosoftDocs/azure-ai-docs, articles/foundry/openai/how-to/responses.md, "Encrypted Reasoning Items".
    # It serves other makers' models too, which may take other keys.
    "azure": ProviderFacts(
        "Azure",
        r".+\.azure\.(com|us|cn)(:\d+)?",
        OPENAI.token_caps,
        withholds_reasoning=True,
        strict_profile="azure",
    ),
    # ChatRequest and ResponsesRequest in OpenRouter's package openrouter, 1.3.277.
    "openrouter": ProviderFacts(
        "OpenRouter",
        r"([\w-]+\.)?openrouter\.ai(:443)?",
        OPENAI.token_caps,
        own_keys={
            "chat": (*_OPENROUTER_KEYS, "reasoning", "min_p", "top_a", "repetition_penalty"),
            "responses": (*_OPENROUTER_KEYS, "frequency_penalty", "presence_penalty", "modalities", "stop"),
        },
        may_store=False,
    ),
    # api-docs.deepseek.com/guides/thinking_mode. The cap was measured in
    # github.com/earendil-works/pi/issues/8018.
    "deepseek": ProviderFacts(
        "DeepSeek",
        r"api\.deepseek\.com(:443)?",
        ("max_tokens",),
        own_keys={"chat": ("thinking",)},
        has_openai_models=False,
    ),
    # ChatCompletionRequest in the package mistralai, 3.14.
    "mistral": ProviderFacts(
        "Mistral",
        r"api\.mistral\.ai(:443)?",
        ("max_tokens",),
        own_keys={"chat": ("random_seed", "safe_prompt", "prompt_mode", "guardrails")},
        has_openai_models=False,
    ),
    # ollama/ollama fb30760: ChatCompletionRequest in openai/openai.go, and openai/responses.go.
    "ollama": ProviderFacts(
        "Ollama",
        r"ollama\.com(:443)?|.+:11434",
        ("max_tokens",),
        own_keys={"chat": ("reasoning",)},
        may_store=False,
        has_openai_models=False,
    ),
    # lmstudio-ai/docs 3db3710, 1_developer/3_openai-compat/chat-completions.md.
    "lmstudio": ProviderFacts(
        "LM Studio",
        token_caps=("max_tokens",),
        own_keys={"chat": ("top_k", "repeat_penalty")},
        has_openai_models=False,
    ),
    # vllm-project/vllm 002032e, vllm/entrypoints/openai/chat_completion/protocol.py.
    "vllm": ProviderFacts(
        "vLLM",
        token_caps=OPENAI.token_caps,
        own_keys={
            "chat": (
                *("chat_template_kwargs", "structured_outputs", "thinking_token_budget", "include_reasoning"),
                *("top_k", "min_p", "repetition_penalty", "min_tokens", "stop_token_ids", "priority"),
            )
        },
        has_openai_models=False,
    ),
}


def facts_at(base_url: str, preset: str = "") -> ProviderFacts:
    """A known address outweighs the preset, which is only where the user started from."""
    try:
        address = urlsplit(base_url).netloc.rpartition("@")[2].lower()
    except ValueError:
        address = ""
    for facts in PROVIDERS.values():
        if address and re.fullmatch(facts.address, address):
            return facts
    # OpenAI is at its own address only.
    return UNLISTED if preset == "openai" else PROVIDERS.get(preset, UNLISTED)
