"""What data migrations share."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.db import migrations

_BATCH = 100


def upgrade_column(model: str, column: str, upgrade: Callable[[Any], Any]) -> migrations.RunPython:
    """Passes the JSON in each row of `model`, named as "app.Model", through `upgrade`."""

    # The runs of a session mostly hold the same text.
    @lru_cache(maxsize=16)
    def upgraded(text: str) -> str:
        return json.dumps(upgrade(json.loads(text)), ensure_ascii=False, separators=(",", ":"))

    def run(apps: Any, editor: Any) -> None:
        rows = apps.get_model(model)._base_manager.using(editor.connection.alias).order_by("pk")
        last = 0
        while batch := list(rows.filter(pk__gt=last).values_list("pk", column)[:_BATCH]):
            last = batch[-1][0]
            changed: dict[str, list[int]] = {}
            for pk, text in batch:
                if text and (new := upgraded(text)) != text:
                    changed.setdefault(new, []).append(pk)
            for text, keys in changed.items():
                rows.filter(pk__in=keys).update(**{column: text})

    return migrations.RunPython(run)
