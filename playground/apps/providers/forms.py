import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from playground.apps.providers import vault
from playground.apps.providers.models import Provider
from playground.core.loop.addresses import check_url
from playground.core.phrases import InputError
from playground.core.secrets.finding import in_url


class ProviderForm(forms.ModelForm):  # type: ignore[type-arg]
    key = forms.CharField(required=False, max_length=8000)
    forget_key = forms.BooleanField(required=False)
    headers = forms.CharField(required=False, max_length=16000)

    class Meta:
        model = Provider
        fields = [
            "name",
            "base_url",
            "default_model",
            "offered",
            "offered_models",
            "daily_tokens",
            "most_output_tokens",
        ]

    def __init__(self, data: Any, instance: Provider) -> None:
        super().__init__(data, instance=instance)
        if not instance.owner.is_admin or "daily_tokens" not in data:
            for name in self.Meta.fields[3:]:
                del self.fields[name]

    def clean_base_url(self) -> str:
        # People paste the URL of an endpoint, which is what providers' docs show. A base can end in /models.
        endpoint = r"(/chat/completions|/responses|(?<=/v1)/models)?/*(?=\?|$)"
        url: str = self.cleaned_data["base_url"]
        if not self.instance.pk or url != self.instance.base_url:
            url = re.sub(endpoint, "", url)
        try:
            check_url(url)
        except InputError as error:
            raise forms.ValidationError(str(error.message)) from None
        if "YOUR-RESOURCE" in url:
            raise forms.ValidationError(_("Replace YOUR-RESOURCE with the name of your Azure resource."))
        if any(secret.kind == "credential" for secret in in_url(url)):
            raise forms.ValidationError(
                _("Keep keys out of the URL. Use the key field or a header, which are encrypted.")
            )
        return url

    def clean_key(self) -> str:
        key = str(self.cleaned_data["key"]).strip("\"'").removeprefix("Bearer ").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise forms.ValidationError(
                _("The key has a space or another character that a key cannot have. Copy it again.")
            )
        return key

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data.get("offered") and not Provider(offered_models=data["offered_models"]).model_names:
            raise forms.ValidationError({"offered_models": _("Name the models that members may use.")})
        if data.get("offered") and data["daily_tokens"] <= data["most_output_tokens"]:
            message = _("The daily allowance must be larger than the token cap of one reply.")
            raise forms.ValidationError({"daily_tokens": message})
        saved = vault.readable(self.instance.sealed, data["base_url"])
        try:
            headers = vault.headers_from_form(data["headers"], saved.get("headers", {}))
        except InputError as error:
            raise forms.ValidationError({"headers": str(error.message)}) from None
        key = data["key"] or ("" if data["forget_key"] else saved.get("key", ""))
        self.instance.sealed = vault.seal({"key": key, "headers": headers}, data["base_url"])
        return data
