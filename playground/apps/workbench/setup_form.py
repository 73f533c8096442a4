"""The setup pane's form."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from playground.apps.web import cleaned
from playground.apps.workbench.forms import Flag, fill
from playground.apps.workbench.variables import fill_variables
from playground.core.doctor.provider_facts import ProviderFacts
from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import Setup
from playground.core.phrases import Phrase, _
from playground.core.starters import EXAMPLE_OUTPUT_SCHEMA


@dataclass(frozen=True)
class Control:
    setting: Setting
    value: Any
    api_name: str

    @property
    def is_flag(self) -> bool:
        return self.setting.type is bool

    @property
    def is_short(self) -> bool:
        return bool(self.setting.range or (self.setting.direct and self.setting.choices))

    @property
    def placeholder(self) -> str | Phrase:
        return _("not sent") if self.setting.direct else self.setting.placeholder

    @property
    def help(self) -> Phrase | None:
        return self.setting.help_for(self.value)


class SetupForm:
    """The settings that apply to a setup, as the pane draws them."""

    def __init__(self, setup: Setup, provider: ProviderFacts | None) -> None:
        self.controls: dict[str, Control] = {}
        self.sections: dict[str, list[Control]] = defaultdict(list)
        # The sections in which something is not at its default.
        self.in_force: set[str] = set()
        default = Setup()
        for name, setting in settings_of(setup).items():
            if setting.applies(setup):
                api_name = setting.api.get(setup.endpoint, "")
                if name == "max_tokens" and provider:
                    chosen = setup.token_cap_key if setup.endpoint == "chat" else ""
                    api_name = chosen or provider.token_cap_key(setup.endpoint, setup.model.strip())
                control = Control(setting, getattr(setup, name), api_name)
                self.controls[name] = control
                self.sections[setting.section].append(control)
                if control.value != getattr(default, name):
                    self.in_force.add(setting.section)


class _Buttons(forms.Form):
    parallel_off = Flag()


def fill_setup(setup: Setup, post: QueryDict) -> None:
    pressed = cleaned(_Buttons(post))
    fill(setup, post)
    fill_variables(setup, post)
    for tool in setup.tools:
        fill(tool, post, f"{tool.key}.", only=("enabled", "strict", "deferred"))
    if pressed["parallel_off"]:
        setup.parallel = "off"
    if setup.output == "json_schema" and "output_schema" not in post and not setup.output_schema:
        setup.output_schema = EXAMPLE_OUTPUT_SCHEMA
    if setup.choice == "named" and not setup.forced:
        setup.forced = next((tool.key for tool in setup.tools if tool.enabled), "")
