"""The websocket of a session's page. It only sends: commands are ordinary requests, with CSRF checks."""

import asyncio
import json
import logging
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer

from playground.runs.feed import Inbox
from playground.runs.hub import hub
from playground.runs.models import Run, Session
from playground.runs.screen import Screen, drawn
from playground.runs.state import Tree, version_of

logger = logging.getLogger(__name__)


class SessionSocket(AsyncWebsocketConsumer):  # type: ignore[misc]
    _task: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self._session_id: int = self.scope["url_route"]["kwargs"]["session_id"]
        sessions = Session.objects.filter(pk=self._session_id, owner=self.scope["user"].pk)
        if not self.scope["user"].is_authenticated or not await sessions.aexists():
            await self.close()
            return
        await self.accept()
        self._task = asyncio.create_task(self._relay())

    async def disconnect(self, code: int) -> None:
        if self._task:
            self._task.cancel()

    async def _relay(self) -> None:
        try:
            with hub.watch(self._session_id) as inbox:
                screen = await database_sync_to_async(self._greet)(inbox)
                while True:
                    inbox.wake.clear()
                    if notice := inbox.notice:
                        inbox.notice = None
                        await self.send(json.dumps(notice))
                    await self._catch_up(screen, inbox)
                    await inbox.wake.wait()
        except Session.DoesNotExist:
            await self.close()
        except OSError:
            # The viewer left in the middle of a frame.
            return
        except Exception:
            # The page reconnects after this code, and is drawn afresh.
            logger.exception("A viewer of session %s failed", self._session_id)
            await self.close(1011)

    def _greet(self, inbox: Inbox) -> Screen:
        """Work out what the page shows, and whether it has missed anything since it was drawn."""
        page: dict[str, Any] = dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
        session = Session.objects.get(pk=self._session_id)
        tree = Tree(session)
        known = {str(run_id): run_id for run_id in tree.parents}
        last = (
            known.get(page.get("last", ""))
            if known.get(page.get("newest", "")) == tree.newest
            else tree.newest
        )
        inbox.stale = inbox.stale or page.get("activity") != str(session.activity)
        inbox.notice = inbox.notice or {"setup": version_of(session.setup)}
        return Screen(tree.leading_to(last), _with_companion(tree, last))

    async def _catch_up(self, screen: Screen, inbox: Inbox) -> None:
        """A frame for each step: htmx looks up all of a frame's targets before it swaps any."""
        started, inbox.started = list(inbox.started.values()), {}
        redraw = database_sync_to_async(self._redraw)
        if inbox.stale:
            inbox.stale = False
            started = [*screen.following, *started]
            await self._show(await redraw(screen, screen.shown[-1] if screen.shown else None))
        for state in sorted(started, key=lambda state: state.run.pk):
            if not screen.can_place(state):
                await self._show(await redraw(screen, state.run.parent_id))
            await self._show(screen.read_on())
            await self._show(screen.follow(state))
        await self._show(screen.read_on())

    async def _show(self, fragments: Iterable[str]) -> None:
        if frame := "".join(fragments):
            await self.send(frame)

    def _redraw(self, screen: Screen, last: int | None) -> list[str]:
        tree = Tree(Session.objects.defer("setup_json").get(pk=self._session_id))
        screen.replace(tree.leading_to(last), _with_companion(tree, last))
        return [drawn("runs", "innerMorph", "runs", states=tree.load(screen.shown)), screen.controls()]


def _with_companion(tree: Tree, run_id: int | None) -> list[Run]:
    wanted = [run_id, tree.companions.get(run_id or 0)]
    return list(
        Run.objects.filter(pk__in=filter(None, wanted)).defer("setup_json", "preamble_json", "message")
    )
