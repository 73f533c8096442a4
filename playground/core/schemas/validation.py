"""Check a value (a call's arguments, a JSON answer) against a schema, offline and without stalling.

jsonschema-rs follows every branch of a recursive anyOf afresh, which takes exponential time. So it
never sees a reference: each becomes a keyword of ours that checks a value against a target once.
"""

from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from playground.core.findings import Finding
from playground.core.jsontext import Json, as_object, compact, pointer, with_plain_numbers, without
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.patterns import LARGE_PATTERN_BYTES, runnable
from playground.core.schemas.soundness import depth_finding, keyword_findings, reference_findings, shown
from playground.core.schemas.tree import DEFINITIONS, REFERENCES, References, map_children, too_deep

# It is loaded late, since it is a tenth of a worker process's memory.
if TYPE_CHECKING:
    from jsonschema_rs import Draft202012Validator, ValidationError

MOST_FAULTS = 10
MOST_NESTED_REFERENCES = 100
# Characters of the value that references may look at, with a fixed charge for each reference followed.
MOST_WORK = 20_000_000
_WORK_PER_REFERENCE = 200

_OUR_REFERENCE = "x-checked-reference"
_ADDRESSING = ("$schema", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary")


@dataclass(frozen=True)
class Fault:
    at: str
    # English: the model reads it too.
    message: str

    def __str__(self) -> str:
        return f"{self.at}: {self.message}" if self.at else self.message


@dataclass(frozen=True)
class _Miss:
    """A fault, with what tells a near miss from the wrong branch of a union."""

    at: str
    message: str
    wanted_types: tuple[str, ...] = ()
    wrong_choice: bool = False


class Validator:
    """Raises InputError if `schema` is not a usable JSON schema."""

    def __init__(self, schema: Json) -> None:
        if too_deep(schema):
            raise InputError(depth_finding().message)
        schema = with_plain_numbers(schema)
        self._references = References(schema)
        problems: Iterator[Finding] = chain(
            keyword_findings(self._references), reference_findings(self._references, "error")
        )
        if problem := next(problems, None):
            raise _unusable(problem.at, problem.message)
        patterns = list(_patterns_in(self._references.nodes.values()))
        self._runnable = runnable(patterns)
        # Patterns that the linear-time engine cannot run (lookaround), and that are therefore skipped.
        self.unchecked_patterns = [
            pattern for pattern in dict.fromkeys(patterns) if pattern not in self._runnable
        ]
        self._prepared: dict[str, Any] = {}
        self._targets = {self._references.target(reference) for reference in self._references.used.values()}
        self._prepare(schema, "")
        self._compiled = {at: _compile(prepared, at) for at, prepared in self._prepared.items()}

    def faults(self, value: Any) -> list[Fault]:
        check = _Check(self._compiled)
        token = _current.set(check)
        try:
            misses = [] if too_deep(value) else check.misses("", with_plain_numbers(value))
        except ValueError as error:
            return [Fault("", f"The value cannot be checked: {error}")]
        finally:
            _current.reset(token)
        if check.gave_up or not check.results:
            return [Fault("", "The value is too large or too deeply nested to check against this schema")]
        return [Fault(miss.at, miss.message) for miss in misses]

    def _prepare(self, node: Any, at: str) -> Any:
        if isinstance(node, dict):
            node = without(map_children(node, at, self._prepare), *DEFINITIONS, *_ADDRESSING, _OUR_REFERENCE)
            if at in self._references.used:
                target = self._references.target(self._references.used[at])
                node = without(node, *REFERENCES) | {_OUR_REFERENCE: target}
            if isinstance(node.get("items"), list):
                node |= {"prefixItems": node["items"] or [True], "items": node.get("additionalItems", True)}
            node = self._without_unchecked(node)
        if not at or at in self._targets:
            self._prepared[at] = node
            return {_OUR_REFERENCE: at}
        return node

    def _without_unchecked(self, node: Json) -> Json:
        """Leave out what cannot be judged, always in favour of the value."""
        if self._references.used and any(
            key in node for key in (_OUR_REFERENCE, "allOf", "anyOf", "oneOf", "if")
        ):
            node = without(node, "unevaluatedProperties", "unevaluatedItems")
        if not self.unchecked_patterns:
            return node
        if node.get("pattern") not in self._runnable:
            node = without(node, "pattern")
        if not self._runnable.issuperset(patterned := node.get("patternProperties", {})):
            node = without(node, "additionalProperties", "unevaluatedProperties")
            node["patternProperties"] = {key: patterned[key] for key in patterned if key in self._runnable}
        # With a pattern skipped, a branch may match wrongly, and these would hold that against the value.
        if "oneOf" in node:
            node = {**node, "allOf": [*node.get("allOf", []), {"anyOf": node["oneOf"]}]}
        return without(node, "oneOf", "not", "if", "maxContains")


def _patterns_in(nodes: Iterable[Any]) -> Iterator[str]:
    for node in map(as_object, nodes):
        if "pattern" in node:
            yield node["pattern"]
        yield from node.get("patternProperties", ())


def _unusable(at: str, cause: str | Phrase) -> InputError:
    return InputError(_("Not a valid JSON schema, at %(at)s: %(cause)s", at=at or _("the root"), cause=cause))


def _compile(schema: Any, at: str) -> "Draft202012Validator":
    import jsonschema_rs

    try:
        return jsonschema_rs.Draft202012Validator(
            schema,
            validate_formats=True,
            offline=True,
            pattern_options=jsonschema_rs.RegexOptions(size_limit=LARGE_PATTERN_BYTES),
            keywords={_OUR_REFERENCE: _Reference},
        )
    except ValueError as error:
        inside = pointer(*getattr(error, "instance_path", ()))
        raise _unusable(at + inside, str(error).splitlines()[0][:200]) from None


class _Check:
    """The work on one value."""

    def __init__(self, compiled: dict[str, "Draft202012Validator"]) -> None:
        self._compiled = compiled
        self._numbers: dict[tuple[str, str], int] = {}
        self._depth = self._work = 0
        self.results: list[list[_Miss]] = []
        self.gave_up = False

    def misses(self, target: str, value: Any) -> list[_Miss]:
        return self.results[self.result_number(target, value)]

    def result_number(self, target: str, value: Any) -> int:
        if self.gave_up:
            return 0
        key = (target, compact(value))
        self._work += len(key[1]) + _WORK_PER_REFERENCE
        if self._work > MOST_WORK or self._depth > MOST_NESTED_REFERENCES:
            self.gave_up = True
            self.results.append([])
            return 0
        if key not in self._numbers:
            self._depth += 1
            misses = self._explain(self._compiled[target].iter_errors(value))
            self._depth -= 1
            self._numbers[key] = len(self.results)
            self.results.append(misses)
        return self._numbers[key]

    def _explain(self, errors: Iterable["ValidationError"]) -> list[_Miss]:
        return list(islice(chain.from_iterable(map(self._misses_of, errors)), MOST_FAULTS))

    def _misses_of(self, error: "ValidationError") -> list[_Miss]:
        from jsonschema_rs import ValidationErrorKind

        at, kind = pointer(*error.instance_path), error.kind
        if isinstance(kind, ValidationErrorKind.Custom):
            inner = self.results[int(kind.message)] if kind.message.isdigit() else [_Miss("", kind.message)]
            return [_Miss(at + miss.at, miss.message, miss.wanted_types, miss.wrong_choice) for miss in inner]
        if isinstance(kind, ValidationErrorKind.PropertyNames):
            return [_Miss(at, f"The key {shown(kind.error.instance)} is not allowed")]
        if isinstance(kind, ValidationErrorKind.AnyOf | ValidationErrorKind.OneOfNotValid):
            return _nearest([self._explain(branch) for branch in kind.context], at, error.instance)
        if isinstance(kind, ValidationErrorKind.Type):
            return [_wrong_type(at, error.instance, kind.types)]
        if isinstance(kind, ValidationErrorKind.Enum):
            message = f"{shown(error.instance)} is not one of {compact(kind.options)}"
            return [_Miss(at, _shortened(message), wrong_choice=True)]
        return [
            _Miss(at, _shortened(error.message), wrong_choice=isinstance(kind, ValidationErrorKind.Constant))
        ]


_current: ContextVar[_Check] = ContextVar("check")


class _Reference:
    def __init__(self, parent_schema: Json, value: Any, schema_path: list[str | int]) -> None:
        self._target = value

    def validate(self, instance: Any) -> None:
        check = _current.get()
        number = check.result_number(self._target, instance)
        if check.results[number]:
            # Only text passes through the library, so the faults travel as their number.
            raise ValueError(number)


def _shortened(message: str) -> str:
    """Messages start with the value and end with the reason, so the middle goes."""
    return message if len(message) <= 300 else f"{message[:150]}…{message[-149:]}"


def _wrong_type(at: str, value: Any, types: Iterable[str]) -> _Miss:
    wanted = tuple(sorted(set(types), key=lambda name: (name == "null", name)))
    names = " or ".join(f'"{name}"' for name in wanted)
    return _Miss(at, f"{shown(value)} is not of type {names}", wanted)


def _nearest(branches: list[list[_Miss]], at: str, value: Any) -> list[_Miss]:
    """The faults of the branch that the value was most likely meant for."""
    wanted = [[name for miss in branch if miss.at == at for name in miss.wanted_types] for branch in branches]
    candidates = [branch for branch, types in zip(branches, wanted, strict=True) if branch and not types]
    if candidates:
        return min(candidates, key=lambda branch: (sum(miss.wrong_choice for miss in branch), len(branch)))
    return [_wrong_type(at, value, [name for types in wanted for name in types])]
