from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

_LONGEST_DAYS = 3650


class LinkForm(forms.Form):
    """templates/sharing/options.html."""

    audience = forms.ChoiceField(
        label=_("Who can open it"),
        choices=[(value, value) for value in ("anyone", "members", "shelf")],
        required=False,
    )
    days = forms.IntegerField(label=_("Expires"), min_value=0, max_value=_LONGEST_DAYS, required=False)

    def clean(self) -> dict[str, Any]:
        """Gives the fields of a link."""
        days = self.cleaned_data.get("days")
        return {
            "members_only": self.cleaned_data.get("audience") not in ("", "anyone"),
            "expires_at": timezone.now() + timedelta(days) if days else None,
        }
