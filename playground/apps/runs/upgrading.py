"""What data migrations share."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.db import migrations

from playground.core import jsontext
from playground.core.phrases import _
from playground.core.progress import report_progress

_BATCH = 100


def upgrade_rows(
    model: str, columns: list[str], upgrade: Callable[..., dict[str, str]]
) -> migrations.RunPython:
    """`upgrade` takes the columns of each row of `model`, named as "app.Model", and gives those to change."""

    def run(apps: Any, editor: Any) -> None:
        rows = apps.get_model(model)._base_manager.using(editor.connection.alias).order_by("pk")
        what, total = _("Upgrading %(table)s", table=model), rows.count()
        last = done = 0
        while batch := list(rows.filter(pk__gt=last).values_list("pk", *columns)[:_BATCH]):
            for pk, *values in batch:
                if changes := upgrade(*values):
                    rows.filter(pk=pk).update(**changes)
            last, done = batch[-1][0], done + len(batch)
            report_progress(what, done, total)

    return migrations.RunPython(run)


def upgrade_column(model: str, column: str, upgrade: Callable[[Any], Any]) -> migrations.RunPython:
    """Passes the JSON in one column through `upgrade`."""

    # The runs of a session mostly hold the same text.
    @lru_cache(maxsize=16)
    def changes(text: str) -> dict[str, str]:
        if not text or (new := upgrade(json.loads(text))) == json.loads(text):
            return {}
        return {column: jsontext.compact(new)}

    return upgrade_rows(model, [column], changes)
