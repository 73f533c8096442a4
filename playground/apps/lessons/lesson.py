"""What a lesson file holds, and how one is read."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from playground.apps.lessons.evidence import Evidence
from playground.apps.lessons.patterns import check_pattern, matches
from playground.apps.lessons.shapes import check_rounds
from playground.core import jsontext, records
from playground.core.jsontext import Json, as_object
from playground.core.loop.setup import Setup
from playground.core.phrases import InputError, Phrase, _
from playground.core.session_file.upgrade import setups
from playground.core.starters import STARTERS, load_starter
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import endpoint_of, read_request

# By language. A plain string serves every language.
Words = Annotated[
    dict[str, Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]],
    Field(min_length=1),
    BeforeValidator(lambda given: {"en": given} if isinstance(given, str) else given),
]

_STRICT = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Step(BaseModel):
    model_config = _STRICT

    task: Words
    hint: Words
    # Patterns for rounds of one run, in this order. Other rounds may come between them.
    rounds: list[Json] = Field(min_length=1)
    # For a task that takes two attempts: patterns for the first.
    halfway: list[Json] = []

    @property
    def key(self) -> str:
        """Progress is kept by this, so rewording or moving a step loses none."""
        return hashlib.sha256(json.dumps(self.rounds, sort_keys=True).encode()).hexdigest()[:12]

    def is_shown_by(self, run: Sequence[Evidence]) -> bool:
        return _in_order(self.rounds, run)

    def is_begun_by(self, run: Sequence[Evidence]) -> bool:
        return bool(self.halfway) and _in_order(self.halfway, run)


def _in_order(patterns: list[Json], run: Sequence[Evidence]) -> bool:
    remaining = iter(run)
    return all(any(matches(pattern, vars(round_)) for round_ in remaining) for pattern in patterns)


class Lesson(BaseModel):
    model_config = _STRICT

    title: Words
    summary: Words
    text: Words
    minutes: int = Field(5, ge=1, le=600)
    beside: Literal["workbench", "doctor"] = "workbench"
    # The doctor's text, or the history that the workbench opens with.
    request: str = ""
    message: Words | None = None
    starter: str = ""
    setup: Annotated[Setup, BeforeValidator(setups.setup)] = Field(default_factory=Setup)
    steps: list[Step] = Field(min_length=1)

    @property
    def opening_setup(self) -> Setup:
        return replace(self.setup, tools=[*load_starter(self.starter)[0].tools, *self.setup.tools])


def read_lesson(text: str) -> Lesson:
    """Raises InputError, naming the place and the cause."""
    try:
        lesson = Lesson.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(_("Not valid TOML: %(cause)s", cause=str(error))) from None
    except ValidationError as error:
        raise InputError(_complaint(as_object(error.errors()[0]))) from None
    if lesson.starter and lesson.starter not in STARTERS:
        raise _at("starter", _("Use one of: %(names)s.", names=", ".join(STARTERS)))
    shown = _all_shown(lesson)
    for number, step in enumerate(lesson.steps, 1):
        for name, patterns in (("rounds", step.rounds), ("halfway", step.halfway)):
            try:
                _check_patterns(patterns)
                check_rounds(patterns, lesson.beside == "doctor", shown)
            except InputError as error:
                raise _at(f"steps[{number}].{name}", error.message) from None
    if lesson.request and lesson.beside == "workbench":
        try:
            body = jsontext.parse(lesson.request)
            read_request(body, Origin(endpoint_of(body)))
        except InputError as error:
            raise _at("request", error.message) from None
    return lesson


def _all_shown(lesson: Lesson) -> str:
    tasks = [words for step in lesson.steps for words in (step.task, step.hint)]
    texts = [text for words in (lesson.text, lesson.message or {}, *tasks) for text in words.values()]
    return "\n".join([*texts, lesson.request, records.dump(lesson.opening_setup)])


def _check_patterns(patterns: list[Json]) -> None:
    for pattern in patterns:
        if not pattern:
            raise InputError(_("An empty check would pass whatever was sent."))
        check_pattern(pattern)


def _at(place: str, cause: str | Phrase) -> InputError:
    return InputError(_("%(name)s: %(cause)s", name=place, cause=cause))


def _complaint(error: Json) -> Phrase:
    steps = error["loc"]
    place = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    if error["type"] == "missing":
        return _("The key %(name)s is missing.", name=place)
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return _("%(name)s is not a key that a lesson can have.", name=place)
    return _at(place, error["msg"]).message
