import json
from typing import Any

from django.db import migrations

from playground.core.session_file.upgrade.openings import opening


def fill(apps: Any, _editor: Any) -> None:
    """The renamed columns still hold the whole message, and the items before it."""
    runs = apps.get_model("runs", "Run").objects
    for pk in list(runs.values_list("pk", flat=True)):
        row = runs.filter(pk=pk)
        message, preamble = row.values_list("summary", "opening_json").get()
        items = opening(message, json.loads(preamble or "[]"))
        asked = [item["content"] for item in items if item.get("role") == "user"]
        text = asked[-1] if asked and isinstance(asked[-1], str) else ""
        summary = " ".join(text[:1000].replace("\0", "").split())[:200]
        row.update(summary=summary, opening_json=json.dumps(items, ensure_ascii=False))


class Migration(migrations.Migration):
    dependencies = [("runs", "0003_opening")]

    operations = [migrations.RunPython(fill)]
