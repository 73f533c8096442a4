"""Replace known secrets in whatever is shown to others, and keep a list of what was replaced."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from playground.core.phrases import Phrase, _
from playground.core.secrets.deltas import logprob_spans, split_spans
from playground.core.secrets.finding import Secret, find
from playground.core.secrets.matching import Matcher, Span
from playground.core.secrets.signs import MASK

T = TypeVar("T")
# A span and what takes its place.
Edit = tuple[int, int, str]
# The length in bytes of each chunk of a reply, and when it came.
Timings = list[tuple[int, float]]

_SHORTEST_GIVEAWAY = 4


@dataclass
class Hidden:
    """One line of the list of what was hidden. It never holds the value."""

    what: Phrase
    source: Phrase | None
    places: list[Phrase] = field(default_factory=list)


class Redactor:
    """The same text always gives the same result, so a fragment need be redacted only once.

    A secret that is too short or too ordinary to stand out is replaced only beside its name. `where` says
    what is being redacted, for `hidden`.
    """

    def __init__(self, secrets: Iterable[Secret] = (), mask: str = MASK) -> None:
        self._mask = mask
        self._secrets: dict[Secret, None] = {}
        self._matcher: Matcher | None = None
        self._hidden: dict[str, Hidden] = {}
        self._first: dict[str, Secret] = {}
        self.add(secrets)

    def add(self, secrets: Iterable[Secret]) -> None:
        for secret in secrets:
            first = self._first.setdefault(secret.value, secret)
            if (
                secret.value not in ("", MASK)
                and secret not in self._secrets
                and (first is secret or not first.stands_out)
            ):
                self._secrets[secret], self._matcher = None, None

    def discard(self, secret: Secret) -> None:
        self._secrets.pop(secret, None)
        self._first.pop(secret.value, None)
        self._matcher = None

    @property
    def secrets(self) -> list[Secret]:
        return list(self._secrets)

    @property
    def hidden(self) -> list[Hidden]:
        """What has been replaced so far."""
        return list(self._hidden.values())

    def text(self, text: str, where: Phrase | None = None) -> str:
        return _edited(text, self._masks(self.spans(text, where)))

    def title(self, title: str) -> str:
        """A title may be the beginning of a message, cut short in the middle of a secret."""
        stem, where = title[:-1] if title.endswith("…") else "", _("Title")
        for start in range(len(stem) - _SHORTEST_GIVEAWAY + 1):
            for secret in self._secrets:
                if secret.stands_out and secret.value.startswith(stem[start:]):
                    self.note(secret, where)
                    return f"{self.text(stem[:start], where)}{self._mask}…"
        self.add(replace(secret, source=_("the title")) for secret in find(title))
        return self.text(title, where)

    def data(self, data: bytes, where: Phrase | None = None) -> bytes:
        return _encode(self.text(_decode(data), where)) if self._secrets else data

    def reply(self, data: bytes, where: Phrase | None = None) -> bytes:
        """A whole raw reply. A secret split across deltas is masked in the first and cut from the rest."""
        return self.timed_reply(data, [], where)[0]

    def timed_reply(
        self, data: bytes, timings: Timings, where: Phrase | None = None
    ) -> tuple[bytes, Timings]:
        if not self._secrets:
            return data, timings
        text = _decode(data)
        edits = self._masks(self.spans(text, where))
        for first, *rest in split_spans(text, lambda joined: self.spans(joined, where)):
            edits += [(*first, self._mask), *((*span, "") for span in rest)]
        if not edits:
            return data, timings
        edits += [(*span, "") for span in logprob_spans(text)]
        return _encode(_edited(text, edits)), _retimed(timings, text, edits)

    def chunks(self, chunks: Iterable[tuple[bytes, float]]) -> Iterator[tuple[bytes, float]]:
        """A whole raw reply as it arrived, each chunk with its time."""
        chunks = list(chunks)
        whole = b"".join(chunk for chunk, _ms in chunks)
        data, timings = self.timed_reply(whole, [(len(chunk), ms) for chunk, ms in chunks])
        for end, (length, ms) in zip(accumulate(length for length, _ms in timings), timings, strict=True):
            yield data[end - length : end], ms

    def __call__(self, value: T, where: Phrase | None = None) -> T:
        """A copy of any record with every string in it redacted."""
        found: Any = value
        if not self._secrets:
            return value
        if isinstance(found, str):
            found = self.text(found, where)
        elif isinstance(found, list | tuple):
            found = type(found)(self(inner, where) for inner in found)
        elif isinstance(found, dict):
            found = {self(name, where): self._member(name, inner, where) for name, inner in found.items()}
        elif is_dataclass(found) and not isinstance(found, type):
            found = replace(
                found, **{one.name: self(getattr(found, one.name), where) for one in fields(found)}
            )
        return found  # type: ignore[no-any-return]

    def spans(self, text: str, where: Phrase | None = None) -> list[Span]:
        """Where secrets stand in `text`, in order. They count as hidden from now on."""
        self._matcher = self._matcher or Matcher(self._secrets)
        spans: list[Span] = []
        found = sorted(self._matcher.spans(text), key=lambda pair: (pair[0][0], -pair[0][1]))
        for (start, end), secret in found:
            if spans and end <= spans[-1][1]:
                continue
            self.note(secret, where)
            spans.append((spans.pop()[0] if spans and start < spans[-1][1] else start, end))
        return spans

    def note(self, secret: Secret, where: Phrase | None = None) -> None:
        hidden = self._hidden.setdefault(secret.value, Hidden(_describe(secret), secret.source))
        if where and where not in hidden.places:
            hidden.places.append(where)

    def _masks(self, spans: list[Span]) -> list[Edit]:
        return [(*span, self._mask) for span in spans]

    def _member(self, name: Any, value: Any, where: Phrase | None) -> Any:
        if not isinstance(value, str):
            return self(value, where)
        return self.text(f"{name}={value}", where).removeprefix(f"{self(name)}=")


def _describe(secret: Secret) -> Phrase:
    if secret.kind == "address":
        return _("An address")
    if secret.kind == "webhook":
        return _("A token in a URL")
    return _("The value of %(name)s", name=secret.name) if secret.name else _("A key")


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _apart(edits: list[Edit]) -> Iterator[Edit]:
    done = 0
    for start, end, new in sorted(edits):
        if end > done:
            yield max(start, done), end, new if start >= done else ""
            done = end


def _edited(text: str, edits: list[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in _apart(edits):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _retimed(timings: Timings, text: str, edits: list[Edit]) -> Timings:
    """Each chunk still ends where it did, or after the mask if it ended within a secret."""
    ends = list(accumulate(length for length, _ms in timings))
    index = done = old = new = 0
    for start, end, mask in [*_apart(edits), (len(text), len(text), "")]:
        kept, cut = len(_encode(text[done:start])), len(_encode(text[start:end]))
        while index < len(ends) and ends[index] <= old + kept + cut:
            ends[index] = new + (ends[index] - old if ends[index] <= old + kept else kept + len(mask))
            index += 1
        done, old, new = end, old + kept + cut, new + kept + len(mask)
    ends[index:] = [new] * (len(ends) - index)
    return [(end - start, ms) for (start, end), (_old, ms) in zip(pairwise([0, *ends]), timings, strict=True)]
