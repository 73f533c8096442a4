"""Dataclasses to JSON text and back, checked against their annotations."""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: Any, kind: Any = None) -> str:
    kind = kind or type(value)
    return adapter(kind).dump_json(value).decode()


def load(text: str | bytes, kind: type[T]) -> T:
    return convert(json.loads(text), kind)


def convert(value: Any, kind: type[T]) -> T:
    """Raises pydantic's ValidationError."""
    converted: T = adapter(kind).validate_python(value)  # type: ignore[arg-type]
    return converted
