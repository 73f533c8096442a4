"""Sign-in sessions. A visitor gets one too, for the CSRF token of the sign-in form."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db

_VISITOR_SECONDS = 24 * 3600


class SessionStore(db.SessionStore):
    def get_session_cookie_age(self) -> int:
        return super().get_session_cookie_age() if SESSION_KEY in self else _VISITOR_SECONDS

    def create(self) -> None:
        self.clear_expired()
        super().create()
