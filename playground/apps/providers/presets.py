"""Starting points for a provider."""

from dataclasses import dataclass

from playground.core.loop.connection import DEFAULT_MODEL, OPENAI_URL
from playground.core.phrases import Phrase, _

RECOMMENDED = {
    DEFAULT_MODEL: _("everyday tool use"),
    "gpt-5.4-mini": _("cheap routing"),
    "gpt-5.5": _("long plans"),
}
APIYI_URL = "https://api.apiyi.com/v1"
# The base URLs that serve the recommended models under those names.
RECOMMENDING = (OPENAI_URL, APIYI_URL)


@dataclass(frozen=True)
class Preset:
    name: str | Phrase
    base_url: str
    model: str = ""
    hint: Phrase | None = None


_LOCAL = _("It needs no key unless you gave it one.")
PRESETS = {
    "openai": Preset("OpenAI", OPENAI_URL, DEFAULT_MODEL),
    "azure": Preset(
        "Azure v1",
        "https://YOUR-RESOURCE.openai.azure.com/openai/v1",
        hint=_("Put your resource's name in the URL, and a deployment's name as the model."),
    ),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", f"openai/{DEFAULT_MODEL}"),
    "apiyi": Preset(
        "APIYI", APIYI_URL, DEFAULT_MODEL, _("Prices are OpenAI's list prices; APIYI's bill may differ.")
    ),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", hint=_LOCAL),
    "llamacpp": Preset(
        "llama.cpp",
        "http://localhost:8080/v1",
        hint=_("Start llama-server with --jinja, so that it reads tools."),
    ),
    "vllm": Preset(
        "vLLM",
        "http://localhost:8000/v1",
        hint=_(
            "Start it with --enable-auto-tool-choice and a --tool-call-parser, on another port than this app."
        ),
    ),
    "lmstudio": Preset("LM Studio", "http://localhost:1234/v1", hint=_LOCAL),
    "custom": Preset(_("Any base URL"), "", hint=_("Any server that speaks one of the two formats.")),
}
