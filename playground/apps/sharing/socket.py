"""The websocket of a live link."""

from collections.abc import Iterable
from weakref import WeakValueDictionary

from channels.db import database_sync_to_async

from playground.apps.runs.models import Session
from playground.apps.runs.screen import Screen
from playground.apps.runs.socket import SessionSocket
from playground.apps.runs.state import RunState, Tree
from playground.apps.sharing.models import Share
from playground.apps.sharing.public_runs import PublicRun, learn_from
from playground.apps.sharing.viewing import redactor_for
from playground.core.session_file.redaction import SessionRedactor

# A run is redacted once for all who follow it.
_followed: WeakValueDictionary[RunState, PublicRun] = WeakValueDictionary()


class LiveLinkSocket(SessionSocket):
    shared = True

    def permitted(self) -> Session | None:
        token = self.scope["url_route"]["kwargs"]["token"]
        share = Share.open_ones().filter(token=token, snapshot=None).select_related("session").first()
        if share is None or not share.admits(self.viewer()):
            return None
        self.expires_at, self._session = share.expires_at, share.session
        return share.session

    def as_shown(self, states: list[RunState]) -> list[RunState]:
        redact = redactor_for(self._session)
        learn_from(states, redact)
        return [PublicRun(state, redact) for state in states]

    async def as_followed(self, state: RunState) -> RunState:
        if isinstance(state, PublicRun):
            public = state
        elif (found := _followed.get(state)) is None:
            redact = await database_sync_to_async(self._redactor_before)(state)
            public = _followed.get(state) or _followed.setdefault(state, PublicRun(state, redact))
        else:
            public = found
        public.read_on()
        return public

    def _redactor_before(self, state: RunState) -> SessionRedactor:
        """Made afresh, since the owner may have stored another key since the last run."""
        redact, tree = redactor_for(self._session), Tree(self._session)
        learn_from(tree.load(tree.leading_to(state.run.parent_id)), redact)
        return redact

    def read_on(self, screen: Screen) -> Iterable[str]:
        for state in screen.following:
            if isinstance(state, PublicRun):
                state.read_on()
        return screen.read_on()
