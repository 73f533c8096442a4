"""What a name and a password may be is in `credentials.py`."""

from django import forms
from django.utils.translation import gettext_lazy as _


class NameAndPasswordForm(forms.Form):
    """To sign in, and to join."""

    name = forms.CharField(label=_("Name"), required=False)
    password = forms.CharField(label=_("Password"), required=False, strip=False)


class AccountForm(NameAndPasswordForm):
    current = forms.CharField(label=_("Current password"), required=False, strip=False)
