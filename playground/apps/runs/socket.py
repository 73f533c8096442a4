"""The websocket of a session's page. It only sends: commands are ordinary requests, with CSRF checks."""

import asyncio
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.contrib.auth import get_user
from django.db import DatabaseError, InterfaceError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone, translation

from playground.apps.accounts.models import User
from playground.apps.accounts.sessions import SessionStore
from playground.apps.runs.feed import Inbox
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.screen import Screen
from playground.apps.runs.state import RunGone, RunState, Tree, version_of

logger = logging.getLogger(__name__)

# The page reconnects after this code, and is drawn afresh. After a normal close it does not.
_TRY_AGAIN = 1011


class SessionSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    shared = False
    expires_at: datetime | None = None
    _task: asyncio.Task[None] | None = None

    def viewer(self) -> User | None:
        """Read afresh each time: they may have signed out, or been removed."""
        request = HttpRequest()
        request.session = SessionStore(self.scope["cookies"].get(settings.SESSION_COOKIE_NAME))
        user = get_user(request)
        return user if isinstance(user, User) else None

    def permitted(self) -> Session | None:
        viewer = self.viewer()
        return (
            viewer.sessions.filter(pk=self.scope["url_route"]["kwargs"]["session_id"]).first()
            if viewer
            else None
        )

    async def connect(self) -> None:
        if session := await database_sync_to_async(self.permitted)():
            await self.accept()
            self._session_id = session.pk
            self._task = asyncio.create_task(self._serve())
        else:
            await self.close()

    async def disconnect(self, code: int) -> None:
        if self._task:
            self._task.cancel()

    async def _serve(self) -> None:
        page = dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
        translation.activate(page["language"] if page.get("language") in dict(settings.LANGUAGES) else "en")
        # One's own session may come back, after Undo or signing in again. A link that has ended does not.
        code = None if self.shared else _TRY_AGAIN
        left = (self.expires_at - timezone.now()).total_seconds() if self.expires_at else None
        try:
            async with asyncio.timeout(left):
                with hub.watch(self._session_id) as inbox:
                    await self._relay(await database_sync_to_async(self._greet)(page, inbox), inbox)
        except (Session.DoesNotExist, TimeoutError):
            pass
        except OSError:
            # The viewer left in the middle of a frame.
            return
        except (DatabaseError, InterfaceError, RunGone):
            code = _TRY_AGAIN
        except Exception:
            logger.exception("A viewer of session %s failed", self._session_id)
            code = _TRY_AGAIN
        with suppress(OSError):
            await self.close(code)

    async def _relay(self, screen: Screen, inbox: Inbox) -> None:
        while True:
            inbox.wake.clear()
            doubted, inbox.doubted = inbox.doubted, False
            if doubted and not await database_sync_to_async(self.permitted)():
                return
            notice, inbox.notice = inbox.notice, None
            if notice and not self.shared:
                await self.send(json.dumps(notice))
            await self._catch_up(screen, inbox)
            await inbox.wake.wait()

    def _greet(self, page: dict[str, Any], inbox: Inbox) -> Screen:
        """Work out what the page shows, and whether it has missed anything since it was drawn."""
        session = Session.objects.get(pk=self._session_id)
        tree = Tree(session)
        known = {str(run_id): run_id for run_id in tree.parents}
        self._tab, self._newest = page.get("tab"), known.get(page.get("newest", "")) or 0
        # The page names what it was first drawn with. Since then it has followed the runs that concern it.
        shown = tree.leading_to(known.get(page.get("last", "")))
        shown = self._followed(tree, shown, session.runs.filter(pk__gt=self._newest, beside=None))
        last = shown[-1] if shown else None
        inbox.stale = inbox.stale or page.get("activity") != str(session.activity)
        inbox.notice = inbox.notice or {"setup": version_of(session.setup)}
        screen = Screen(tree, shown, _together(tree, last), self.shared)
        if last and len(tree.together(last)) > 1 and not inbox.stale:
            screen.columns.note(self.as_shown(tree.load(shown if self.shared else [last]))[-1])
        return screen

    def _followed(self, tree: Tree, shown: list[int], since: QuerySet[Run]) -> list[int]:
        for run in since.order_by("pk").only("session", "parent", "beside", "branched_from", "tab"):
            if run.pk in tree.parents and self._concerns(
                shown, [tree.together(one)[0] for one in shown], run
            ):
                shown = tree.leading_to(run.pk)
        return shown

    async def _catch_up(self, screen: Screen, inbox: Inbox) -> None:
        """A frame for each step: htmx looks up all of a frame's targets before it swaps any."""
        if inbox.started or inbox.stale:
            started, inbox.started = list(inbox.started.values()), {}
            if inbox.stale:
                inbox.stale = False
                started = [*screen.following, *started]
                await self.show(await database_sync_to_async(self._refresh)(screen))
            for state in sorted(started, key=lambda state: state.run.pk):
                if not self._concerns(screen.shown, screen.leads, state.run):
                    continue
                if not screen.can_place(state):
                    await self.show(await database_sync_to_async(self._redraw)(screen, state.run.parent_id))
                await self.show(self.read_on(screen))
                await self.show(screen.follow(await self.as_followed(state)))
        # Both are drawn before either is sent, so that no mark is for a card that is not yet there.
        for frame in ["".join(self.read_on(screen)), "".join(screen.columns.read_on())]:
            await self.show([frame])

    def as_shown(self, states: list[RunState]) -> list[RunState]:
        """This and the next two let a live link show copies in place of the runs themselves."""
        return states

    async def as_followed(self, state: RunState) -> RunState:
        return state

    def read_on(self, screen: Screen) -> Iterable[str]:
        return screen.read_on()

    def _concerns(self, shown: list[int], leads: list[int], run: Run) -> bool:
        """A tab that shows another conversation stays with it. A class follows the presenter."""
        if self.shared or run.lead_id in leads:
            return True
        if run.pk <= self._newest or run.beside_id:
            return False
        if run.tab == self._tab or run.branched_from_id in (*shown, *leads):
            return True
        if run.parent_id:
            return [run.parent_id] == shown[-1:]
        # A new conversation is shown where there was none to choose, and if no tab began it.
        return not (shown or self._newest) or not (run.tab or run.branched_from_id)

    async def show(self, fragments: Iterable[str]) -> None:
        if frame := "".join(fragments):
            await self.send(frame)

    def _refresh(self, screen: Screen) -> list[str]:
        """A draft is never started, so this is where the page comes to show it."""
        session = Session.objects.defer("setup_json").get(pk=self._session_id)
        tree = Tree(session)
        shown = [run_id for run_id in screen.shown if run_id in tree.parents]
        if shown != screen.shown:
            shown = tree.through(shown[-1] if shown else None)
        drafts = session.runs.filter(status=Status.DRAFT, pk__gt=max([self._newest, *shown]))
        shown = self._followed(tree, shown, drafts)
        return self._redraw(screen, shown[-1] if shown else None, tree)

    def _redraw(self, screen: Screen, last: int | None, tree: Tree | None = None) -> list[str]:
        tree = tree or Tree(Session.objects.defer("setup_json").get(pk=self._session_id))
        screen.replace(tree, tree.leading_to(last), _together(tree, last))
        return screen.redraw(self.as_shown(tree.load(screen.shown)))


def _together(tree: Tree, run_id: int | None) -> list[Run]:
    return list(Run.objects.filter(pk__in=tree.together(run_id)).defer("setup_json", "opening_json"))
