"""A whole version 1 file. What has the wrong shape is left for the reader to refuse."""

from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, as_list
from playground.core.session_file.upgrade import setups
from playground.core.session_file.upgrade.openings import with_opening


def upgraded(file: Json) -> Json:
    """`file` is used up."""
    pieces: Json = {}
    runs = as_list(file.get("runs"))
    runs[:] = map(with_opening, runs)
    for holder in _objects([file, *runs]):
        if "setup" in holder:
            holder["setup"] = setups.setup(holder["setup"])
    for run in _objects(runs):
        for round_ in _objects(as_list(run.get("rounds"))):
            _move_texts(round_, pieces)
    return file | {"version": 2, "pieces": pieces}


def _objects(values: list[Any]) -> list[Json]:
    return [value for value in values if isinstance(value, dict)]


def _move_texts(round_: Json, pieces: Json) -> None:
    texts: Json = {name: round_[name] for name in ("request", "reply") if isinstance(round_.get(name), str)}
    if isinstance(round_.get("reply_base64"), str) and (encoded := round_.pop("reply_base64")):
        texts["reply"] = {"base64": encoded}
    if "timings" in round_:
        texts["timings"] = jsontext.compact(round_["timings"])
    for field, text in texts.items():
        round_[field] = f"{field} {len(pieces) + 1}"
        pieces[round_[field]] = text
