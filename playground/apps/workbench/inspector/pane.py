"""What templates/workbench/inspector/pane.html shows: a stored round, or the request about to be sent."""

import json
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from playground.apps.providers.choices import ProviderOption
from playground.apps.runs.models import Session, StoredRound
from playground.apps.runs.preparation import RESULT_TO_COME, Preview
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.storage.rounds import raw_reply, timed_chunks, timed_reply
from playground.apps.workbench.inspector.code import code_view
from playground.apps.workbench.inspector.timeline import timeline
from playground.apps.workbench.inspector.waterfall import Lane, waterfall
from playground.core import jsontext
from playground.core.doctor.provider_facts import OPENAI, UNLISTED, ProviderFacts
from playground.core.doctor.twin import Twin, twin_reply, twin_request
from playground.core.jsontext import Json, JsonError
from playground.core.loop.connection import OPENAI_URL, origin_of
from playground.core.loop.request_body import translate_body
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import opening_of
from playground.core.phrases import InputError, Phrase, _
from playground.core.secrets.redactor import Redactor
from playground.core.wire.conversation import Endpoint
from playground.core.wire.media import without_base64

VIEWS = {
    "twin": _("Both formats"),
    "request": _("Request"),
    "reply": _("Reply"),
    "stream": _("Stream"),
    "code": _("Code"),
    "setup": _("Setup"),
}
# The pane shows this much, and links to the rest.
LONGEST_SHOWN = 300_000


class Pane(ABC):
    views = VIEWS
    place = ""
    endpoint: Endpoint
    setup: Setup
    left_out: list[Phrase]
    provider: ProviderFacts

    def __init__(self, query: QueryDict) -> None:
        self.query = query
        self.view = next((view for view in self.views if view == query.get("view")), "twin")

    @property
    def template(self) -> str:
        return {"twin": "both", "request": "raw", "reply": "raw"}.get(self.view, self.view)

    @property
    def address(self) -> str:
        """The query that shows this again."""
        options = {
            name: self.query[name] for name in ("language", "endpoint", "stream") if name in self.query
        }
        return urlencode({"round": self.place, "view": self.view} | (options if self.view == "code" else {}))

    @property
    @abstractmethod
    def data(self) -> bytes: ...

    @property
    @abstractmethod
    def code(self) -> dict[str, Any]: ...

    @cached_property
    def request_twin(self) -> Twin | None:
        return self.twin_in(self.request_data)

    def twin_in(self, request: bytes) -> Twin | None:
        """None if the request is not a JSON object, as one from a file may not be."""
        try:
            body = json.loads(request, parse_float=jsontext.exact_number)
        except (ValueError, RecursionError):
            return None
        return self.twin_of(body) if isinstance(body, dict) else None

    def twin_of(self, body: Json) -> Twin:
        translation = None
        with suppress(InputError):
            translation = translate_body(body, self.endpoint, self.provider)
        return twin_request(body, self.endpoint, translation)

    @property
    def request_data(self) -> bytes:
        return self.data

    @property
    def download(self) -> bytes:
        if (side := self.query.get("side")) and self.request_twin:
            lines = (
                line
                for row in self.request_twin.rows
                for line in (row.chat if side == "chat" else row.responses)
            )
            return "\n".join(line.text for line in lines).encode(errors="replace")
        return (
            self.code["snippet"].code.encode()
            if self.view == "code" and "snippet" in self.code
            else self.data
        )

    @cached_property
    def text(self) -> str:
        with suppress(JsonError):
            return jsontext.pretty(jsontext.parse_exact(self._without_files))
        return self._without_files

    @cached_property
    def _without_files(self) -> str:
        return without_base64(self.data.decode(errors="replace"))

    @property
    def has_cut_files(self) -> bool:
        return self._without_files != self.data.decode(errors="replace")

    @property
    def shown(self) -> str:
        return self.text[:LONGEST_SHOWN]

    @property
    def shortened(self) -> bool:
        return len(self.text) > LONGEST_SHOWN


class NextPane(Pane):
    views = {view: VIEWS[view] for view in ("twin", "request", "code")}

    def __init__(self, query: QueryDict, preview: Preview) -> None:
        super().__init__(query)
        self.preview, self.setup = preview, preview.prepared.setup
        self.endpoint, self.left_out = self.setup.endpoint, preview.written.left_out
        self.provider = preview.prepared.provider.facts

    @cached_property
    def data(self) -> bytes:
        return jsontext.compact(self.preview.written.body).encode()

    @cached_property
    def request_twin(self) -> Twin:
        return self.twin_of(self.preview.written.body)

    @property
    def gap(self) -> Phrase | None:
        """What the request still lacks."""
        last = self.preview.turns[-1]
        if last.rounds and any(call.result == RESULT_TO_COME for call in last.rounds[-1].calls):
            return _("Each “%(mark)s” stands for a result that is still to come.", mark=RESULT_TO_COME)
        return (
            _("Your next message will go where the content is now empty.")
            if last.opening == opening_of("")
            else None
        )

    @cached_property
    def code(self) -> dict[str, Any]:
        *earlier, last = self.preview.turns
        # With nothing typed, the program sends the last message again.
        if earlier and last.opening == opening_of(""):
            last = earlier.pop()
        base_url = self.preview.prepared.provider.base_url
        return code_view(self.setup, [*earlier, last], base_url, self.provider, self.query)


class RoundPane(Pane):
    def __init__(
        self,
        query: QueryDict,
        tree: Tree,
        stored: StoredRound,
        used: ProviderOption | None = None,
        redact: Redactor | None = None,
    ) -> None:
        super().__init__(query)
        self._redact = redact or Redactor(())
        self.tree, self.stored = tree, stored
        self.round = self._redact(stored.record)
        self.endpoint, self.left_out = self.round.origin.endpoint, self.round.left_out
        self.setup = stored.run.setup
        # A reader is told of no provider, but the round itself shows whether it went to OpenAI.
        if self.round.origin == origin_of(OPENAI_URL, self.endpoint):
            self.base_url, self.provider = OPENAI_URL, OPENAI
        else:
            self.base_url, self.provider = (used.base_url, used.facts) if used else ("", UNLISTED)
        self.place = f"{stored.run_id}.{stored.position}"

    @property
    def is_withheld(self) -> bool:
        """From a snapshot, or a fork of one."""
        return self.round.differs_from_original and not self.stored.raw_request

    @property
    def template(self) -> str:
        is_exchange = self.view in ("twin", "request", "reply")
        return "withheld" if is_exchange and self.is_withheld else super().template

    @cached_property
    def state(self) -> RunState:
        return self.tree.load([self.stored.run_id])[0]

    @cached_property
    def data(self) -> bytes:
        return (
            self._redact.reply(raw_reply(self.stored.run_id, self.stored.position))
            if self.view == "reply"
            else self.request_data
        )

    @cached_property
    def request_data(self) -> bytes:
        return self._redact.data(self.stored.raw_request)

    @property
    def is_stream(self) -> bool:
        return self.data.lstrip().startswith((b"data:", b"event:", b":"))

    @property
    def reply_twin(self) -> Twin | None:
        reply = self.round.reply
        return twin_reply(reply, self.endpoint) if reply and reply.items else None

    @cached_property
    def timeline(self) -> Json:
        return timeline(
            self._redact.chunks(timed_chunks(*timed_reply(self.stored.run_id, self.stored.position)))
        )

    @cached_property
    def waterfall(self) -> list[Lane]:
        return waterfall(self.state.turn.rounds)

    @cached_property
    def code(self) -> dict[str, Any]:
        turns = [state.turn for state in self.tree.load(self.tree.leading_to(self.stored.run_id))]
        return code_view(self.setup, self._redact(turns), self.base_url, self.provider, self.query)


def stored_round(session: Session, query: QueryDict) -> StoredRound | None:
    """The round that `?round=RUN.POSITION` names."""
    found = re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,4})", query.get("round", ""))
    if not found:
        return None
    rounds = StoredRound.objects.filter(run=int(found[1]), position=int(found[2]), run__session=session)
    return rounds.select_related("run").first()
