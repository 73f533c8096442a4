"""Read the setups and openings of many runs at once. Runs with the same one share it."""

from functools import cache

from django.db.models import QuerySet

from playground.apps.runs.models import Run
from playground.apps.runs.storage.pieces import pieces_of
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING


def with_openings(runs: QuerySet[Run]) -> list[Run]:
    found, opening_in = list(runs), cache(lambda text: records.load(bytes(text), OPENING))
    for run, text in zip(
        found, pieces_of([(run.opening_json, run.opening_key) for run in found]), strict=True
    ):
        run.opening = opening_in(text)
    return found


def with_setups(runs: list[Run]) -> list[Run]:
    setup_in = cache(lambda text: records.load(bytes(text), Setup))
    for run, text in zip(runs, pieces_of([(run.setup_json, run.setup_key) for run in runs]), strict=True):
        run.setup = setup_in(text)
    return runs


def distinct_setups(runs: QuerySet[Run]) -> list[Setup]:
    columns = list(runs.order_by().values_list("setup_json", "setup_key").distinct())
    return [records.load(bytes(text), Setup) for text in dict.fromkeys(pieces_of(columns))]
