from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from playground.apps.accounts.models import Role, User
from playground.apps.web import local_path
from playground.core.loop.addresses import check_url, site_of
from playground.core.phrases import InputError

MOST_SEATS = 1000
MOST_SITES = 200
LONGEST_INVITE_DAYS = 365


def roles_given_by(user: User) -> list[Role]:
    return [Role.LEARNER, Role.MEMBER, *([Role.ADMIN] if user.is_owner else [])]


class RoleForm(forms.Form):
    def __init__(self, data: Any, admin: User) -> None:
        super().__init__(data)
        self.fields["role"] = forms.ChoiceField(
            choices=[(role, role.label) for role in roles_given_by(admin)],
            error_messages=dict.fromkeys(("required", "invalid_choice"), _("Choose a role.")),
        )


class InviteForm(RoleForm):
    seats = forms.IntegerField(label=_("Seats"), min_value=1, max_value=MOST_SEATS, required=False)
    days = forms.IntegerField(
        label=_("Days valid"), min_value=1, max_value=LONGEST_INVITE_DAYS, required=False
    )
    landing = forms.CharField(label=_("Page to land on"), max_length=500, required=False)

    def clean_landing(self) -> str:
        try:
            return local_path(urlsplit(self.cleaned_data["landing"])._replace(scheme="", netloc="").geturl())
        except ValueError:
            raise forms.ValidationError(_("It is not a valid address.")) from None

    def clean(self) -> dict[str, Any]:
        """Gives the fields of an invite."""
        data = self.cleaned_data
        expires_at = timezone.now() + timedelta(data.pop("days", None) or 7)
        return data | {"seats": data.get("seats") or 1, "expires_at": expires_at}


class SitesForm(forms.Form):
    sites = forms.CharField(required=False)

    def clean_sites(self) -> set[str]:
        urls = self.cleaned_data["sites"].split()
        if len(urls) > MOST_SITES:
            raise forms.ValidationError(_("At most %(limit)s sites can be allowed.") % {"limit": MOST_SITES})
        for url in urls:
            try:
                check_url(url)
            except InputError as error:
                raise forms.ValidationError(f"{url}: {error.message}") from None
        return {site_of(url)[:300] for url in urls}
