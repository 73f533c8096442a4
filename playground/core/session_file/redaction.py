"""Take out of a session whatever must not leave its owner: providers, and secrets stored or typed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import is_dataclass, replace
from functools import cache, lru_cache, partial
from typing import Any

from playground.core import jsontext, records
from playground.core.loop.hidden_values import assuming_hidden, masks_in, noting_hidden
from playground.core.loop.setup import SIMULATOR, Setup, Tool
from playground.core.loop.source_setups import HttpSetup
from playground.core.loop.transcript import Round
from playground.core.phrases import Phrase, _
from playground.core.pieces.piece import Piece, in_pieces, rewriter
from playground.core.progress import counted
from playground.core.secrets.finding import Provenance, Secret, find, in_body, in_headers, in_url, masked_url
from playground.core.secrets.hosted import in_tools_json
from playground.core.secrets.redactor import Redactor
from playground.core.session_file.format import TIMINGS, FiledRound, SessionFile, once_each, timings_piece
from playground.core.wire.conversation import Message
from playground.core.wire.media import change_text_files, embedded

SETUP, CONVERSATION, WIRE = _("Setup"), _("Conversation"), _("Wire")
# A live link reads its conversation again for every page. Longer texts are too large to keep.
_LONGEST_REMEMBERED = 30_000


class SessionRedactor(Redactor):
    """Let it learn from all that will be shown first, since a secret found late may also stand earlier.

    It never needs a raw request, which only repeats the setup and the conversation. `tool_headers` are the
    owner's rows of secret headers, by what sources call them.
    """

    def __init__(
        self, known: Iterable[Secret] = (), tool_headers: Mapping[str, Mapping[str, str]] | None = None
    ) -> None:
        super().__init__(known)
        self._hosts = [one for one in self.secrets if one.kind == "address" and "://" not in one.value]
        self._tool_headers = tool_headers or {}
        self._read: set[tuple[int, Provenance]] = set()
        for headers in self._tool_headers.values():
            self._add(in_headers(headers), _("a tool’s secret headers"))

    def learn_setup(self, setup: Setup) -> None:
        self._add(in_tools_json(setup.extra_body), _("the extra body"))
        self.learn_variables(setup.variables)
        for tool in setup.tools:
            self.learn_tool(tool)
        self._learn(replace(setup, tools=[]), "typed", _("the setup"))

    def learn_variables(self, values: dict[str, str]) -> None:
        """A name such as password makes its value a secret."""
        if values:
            self._add(in_body(jsontext.compact(values)), _("a variable"))

    def learn_tool(self, tool: Tool) -> None:
        source = _("the tool %(name)s", name=tool.name)
        self._add(in_tools_json(tool.definition), source)
        for remote in tool.remote_sources:
            self._add(in_url(remote.url), source)
            if isinstance(remote, HttpSetup):
                self._add(in_body(remote.body), source)
        self._learn(tool, "typed", source)

    def learn(self, record: Any) -> None:
        """From a typed text, an item, a round, or a list of these."""
        if isinstance(record, list | tuple):
            for inner in record:
                self.learn(inner)
        elif isinstance(record, Round):
            self._learn(record.reply.items if record.reply else (), "received", _("a reply"), is_own=False)
            self._learn(record.reply and record.reply.error, "received", _("a reply"), is_own=False)
            self._learn(record.calls, "received", _("a call or its result"))
        elif isinstance(record, str | Message):
            self._learn(record, "typed", _("a message"))
        else:
            self._learn(record, "received", _("a call or its result"))

    def text(self, text: str, where: Phrase | None = None) -> str:
        """An attached text file is read too."""
        hide = partial(super().text, where=where)
        return hide(change_text_files(text, hide) if self._secrets else text)

    def setup(self, setup: Setup) -> Setup:
        hidden = noting_hidden(setup, self(replace(_without_providers(setup), tools=[]), SETUP))
        return replace(hidden, tools=[self.tool(tool) for tool in setup.tools])

    def tool(self, original: Tool) -> Tool:
        self.learn_tool(original)
        tool, source = deepcopy(original), _("the tool %(name)s", name=original.name)
        for remote in tool.remote_sources:
            headers = in_headers(self._tool_headers.get(remote.secret, {}))
            for secret in (*in_url(remote.url), *headers):
                self.note(replace(secret, source=source), SETUP)
            remote.missing_headers += self._tool_headers.get(remote.secret, ())
            remote.url, remote.secret = masked_url(remote.url), ""
        return noting_hidden(original, self(tool, SETUP))

    def round(self, round_: Round) -> Round:
        """What a provider stored under the owner's key cannot be chained to by anyone else."""
        hidden = self(round_, CONVERSATION)
        return replace(hidden, stored=False, masked=hidden != round_ or round_.masked)

    def _learn(self, record: Any, provenance: Provenance, source: Phrase, is_own: bool = True) -> None:
        for text in _texts(record):
            if (hash(text), provenance) in self._read:
                continue
            self._read.add((hash(text), provenance))
            self._add((_found if len(text) > _LONGEST_REMEMBERED else _remembered)(text, provenance), source)
            # A host that the owner or a tool speaks of is their data. The whole base URL stays hidden.
            for host in self._hosts if is_own else ():
                if host.value in text and re.search(rf"(?<![\w.-]){re.escape(host.value)}(?!\w)", text):
                    self.discard(host)

    def _add(self, secrets: Iterable[Secret], source: Phrase) -> None:
        self.add(replace(secret, source=source) for secret in secrets)


def _found(text: str, provenance: Provenance) -> tuple[Secret, ...]:
    return tuple(find(text, provenance))


_remembered = lru_cache(maxsize=2000)(_found)


def _texts(record: Any) -> Iterator[str]:
    if isinstance(record, str):
        if record.startswith("data:") and (file := embedded(record)):
            yield from _texts(file.text)
        # Nothing shorter holds a name and a value.
        elif len(record) > 5:
            yield record
    elif isinstance(record, list | tuple):
        for inner in record:
            yield from _texts(inner)
    elif isinstance(record, dict) or is_dataclass(record):
        yield from _texts(list((record if isinstance(record, dict) else vars(record)).values()))


def for_others(session: SessionFile, redact: SessionRedactor) -> SessionFile:
    for setup in session.setups:
        redact.learn_setup(setup)
    redact.learn(session.message)
    for run in counted(_("Looking for secrets"), session.runs):
        redact.learn((run.opening, run.turn.rounds))
    session = session.with_setups(redact.setup)
    public_round = _round_redactor(redact)
    opening = once_each(lambda items: redact(items, CONVERSATION))
    runs = [
        replace(
            run,
            rounds=list(map(public_round, run.rounds)),
            opening=opening(run.opening),
            provider_name=redact.text(run.provider_name, CONVERSATION)[:100],
        )
        for run in counted(_("Hiding secrets"), session.runs)
    ]
    title, message = redact.title(session.title)[:200], redact.text(session.message, CONVERSATION)
    return replace(session, title=title, message=message, runs=runs)


def _round_redactor(redact: SessionRedactor) -> Callable[[FiledRound], FiledRound]:
    """Only a piece that held a secret is made anew. The rest stay shared with the original."""
    public_record, public_request = once_each(redact.round), rewriter(lambda data: redact.data(data, WIRE))

    @cache
    def public_reply(reply: Piece, timings: Piece) -> tuple[Piece, Piece]:
        # Whole, since a secret may be split across its deltas.
        raw = bytes(reply)
        hidden, retimed = redact.timed_reply(raw, records.load(bytes(timings), TIMINGS), WIRE)
        return (reply, timings) if hidden == raw else (in_pieces(hidden), timings_piece(retimed))

    def public_round(filed: FiledRound) -> FiledRound:
        record, request = public_record(filed.record), public_request(filed.request)
        reply, timings = public_reply(filed.reply, filed.timings)
        if (request, reply) != (filed.request, filed.reply):
            record = replace(record, masked=True)
        return FiledRound(record, request, reply, timings)

    return public_round


def received_tool(tool: Tool) -> Tool:
    """A tool that someone else wrote reaches the network only once its new owner has seen where it goes."""
    tool = deepcopy(tool)
    for source in tool.remote_sources:
        source.secret = ""
    return replace(assuming_hidden(tool), unreviewed=bool(tool.remote_sources))


def received(session: SessionFile) -> SessionFile:
    """Whatever a file says, it names none of the receiver's providers or secrets."""
    unchained = once_each(_unchained)
    session = session.with_rounds(lambda filed: replace(filed, record=unchained(filed.record)))
    session = session.with_setups(_received_setup)
    said = [session.message, *(part for run in session.runs for part in (run.opening, *run.turn.rounds))]
    came_masked = any(map(once_each(masks_in), said))
    return replace(session, setup=replace(session.setup, came_masked=came_masked))


def _unchained(record: Round) -> Round:
    """What a provider stored under the author's key cannot be chained to."""
    return replace(record, stored=False)


def _received_setup(setup: Setup) -> Setup:
    tools = [received_tool(tool) for tool in setup.tools]
    return replace(_without_providers(assuming_hidden(setup)), tools=tools, came_masked=False)


def _without_providers(setup: Setup) -> Setup:
    """Everybody has the Simulator. The receiver chooses any other, in the setup and in each column."""
    columns = {
        key: replace(variant, changes={**variant.changes, "provider": ""})
        if variant.changes.get("provider", SIMULATOR) != SIMULATOR
        else variant
        for key, variant in setup.columns.items()
    }
    return replace(setup, provider=SIMULATOR if setup.provider == SIMULATOR else "", columns=columns)
