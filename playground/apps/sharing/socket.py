"""The websocket of a live link."""

from playground.apps.runs.models import Session
from playground.apps.runs.socket import SessionSocket
from playground.apps.sharing.models import Share
from playground.apps.sharing.viewing import redactor_for


class LiveLinkSocket(SessionSocket):
    shared = True

    def permitted(self) -> Session | None:
        token = self.scope["url_route"]["kwargs"]["token"]
        share = Share.open_ones().filter(token=token, snapshot=None).select_related("session").first()
        if share is None or (share.members_only and self.viewer() is None):
            return None
        self.expires_at = share.expires_at
        if self._task is None:
            # Only when connecting: later runs add their own typed credentials.
            self.redact = redactor_for(share.session)
        return share.session
