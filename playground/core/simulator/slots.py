"""What one property of a schema is asking for, judged by its name, type, format and description."""

import re
from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import Json, as_list, as_string
from playground.core.schemas.samples import Sampler
from playground.core.schemas.tree import TYPES
from playground.core.simulator.words import name_parts, words_of_name

# By the last word of the name that is listed here.
_ROLE_WORDS = {
    "email": "email emails mail recipient recipients cc bcc",
    "url": "url urls uri link website",
    "path": "path file filename filepath directory folder",
    "phone": "phone tel zip zipcode postal postcode",
    "zone": "timezone tz zone",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng",
    "moment": "datetime timestamp start end when at slot due deadline",
    "date": "date day birthday checkin checkout since until",
    "time": "time",
    "id": "id ids number no sku isbn uuid reference",
    "currency": "currency",
    "language": "language lang locale",
    "ticker": "ticker tickers symbol symbols",
    "expression": "expression formula equation expr",
    "place": "city cities location locations place address origin destination "
    "country airport region town area",
    "person": "person attendee attendees participants guests assignee artist "
    " author user username customer contact owner",
    "query": "query q question keyword keywords search term prompt topic",
    "title": "title subject task reminder label",
    "text": "text body message content description note notes comment reason summary answer "
    "explanation input details response reply",
    "code": "sql script command statement",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_ROLES |= {"都市": "place", "場所": "place", "日付": "date", "件名": "title", "本文": "text"}
_FORMATS = {
    "date-time": "moment",
    "date": "date",
    "time": "time",
    "email": "email",
    "uri": "url",
    "uuid": "id",
}
_DESCRIBED = {
    "email": "e-?mail address|メールアドレス",
    "zone": "time ?zone|タイムゾーン",
    "date": "yyyy-mm-dd|日付",
    "currency": "currency|iso 4217|通貨",
    "language": "language|言語",
    "place": "city|airport|location|都市|地名|場所|駅",
    "code": r"\bsql\b|source code|python",
}
_SIDES = dict.fromkeys(("from", "source", "origin", "base", "departure", "sender", "start", "src"), "from")
_SIDES |= dict.fromkeys(("to", "target", "destination", "arrival", "recipient", "end", "return", "out"), "to")
_EXAMPLE = re.compile(r"(?:e\.g\.|for example|such as|例)[,:：]? ?[\"'「]?([^\"'」(),;、]{1,60})", re.I)


@dataclass(frozen=True)
class Slot:
    name: str
    node: Any
    # The alternative that gets filled; for a list, `item` is that of its entries.
    shape: Json
    item: Json
    required: bool
    nullable: bool
    role: str
    # "from", "to" or nothing.
    side: str
    keys: frozenset[str]

    @property
    def is_list(self) -> bool:
        return bool(self.shape.get("type") == "array")

    @property
    def needs_value(self) -> bool:
        return self.required and not self.nullable

    @property
    def options(self) -> list[Any]:
        return [option for option in as_list(self.item.get("enum")) if option is not None]

    def examples(self) -> list[Any]:
        """Values that the schema's author suggests."""
        described = [
            found.strip(" .") for found in _EXAMPLE.findall(as_string(self.shape.get("description")))
        ]
        default = [self.shape["default"]] if self.shape.get("default") is not None else []
        return [*default, *as_list(self.shape.get("examples")), *described][:3]


def slot_for(name: str, node: Any, required: bool, sampler: Sampler, subject: str) -> Slot:
    """`subject` is the name of the tool, which says what a bare `from` or `to` holds."""
    shapes = sampler.shapes(node) or [{}]
    item = shape = shapes[0]
    if shape.get("type") == "array":
        item = (sampler.shapes(shape.get("items", {})) or [{}])[0]
    parts = name_parts(name)
    # A schema that allows anything allows null too, but does not ask for it.
    is_typed = len(shapes) < len(TYPES)
    return Slot(
        name=name,
        node=node,
        shape=shape,
        item=item,
        required=required,
        nullable=is_typed and any(each.get("type") == "null" for each in shapes),
        role=_role(parts, item, as_string(shape.get("description")).lower(), subject.lower()),
        side=next((_SIDES[part] for part in parts if part in _SIDES), ""),
        keys=frozenset(key for word in words_of_name(name) for key in word.keys),
    )


def _role(parts: list[str], item: Json, description: str, subject: str) -> str:
    kind = item.get("type")
    named = next((_ROLES[part] for part in reversed(parts) if part in _ROLES), "")
    if "enum" in item or "const" in item:
        return "enum"
    if kind in ("integer", "number"):
        is_id = named == "id" and parts[0] != "number"
        return named if is_id or named in ("latitude", "longitude") else "number"
    if kind != "string":
        return str(kind)
    if role := _FORMATS.get(as_string(item.get("format"))):
        return role
    if parts in (["first", "name"], ["last", "name"]):
        return " ".join(parts)
    if "email" in parts and named in ("place", ""):
        return "email"
    if named == "id" and "phone" in parts:
        return "phone"
    if named in ("time", "date") and (
        re.search(r"8601|ddt|日時", description) or {"start", "end"} & {*parts}
    ):
        return "moment" if named == "time" else named
    described = next((role for role, pattern in _DESCRIBED.items() if re.search(pattern, description)), "")
    if named == "query" and (described == "code" or "sql" in subject):
        return "code"
    if named or described:
        return named or described
    if parts == ["code"]:
        return "code"
    if parts and parts[0] in _SIDES:
        hints = {"mail|message": "email", "currenc|exchange|rate": "currency", "translat": "language"}
        return next((role for pattern, role in hints.items() if re.search(pattern, subject)), "name")
    return "name"
