import json

from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column, upgrade_rows
from playground.core import jsontext, records
from playground.core.loop.transcript import OPENING, summary_of
from playground.core.session_file.upgrade import conversations, setups
from playground.core.session_file.upgrade.openings import opening
from playground.core.text import storable


def opened(message: str, preamble: str) -> dict[str, str]:
    """The renamed columns still hold the whole message, and the items before it."""
    items = opening(message, json.loads(preamble or "[]"))
    summary = summary_of(records.convert(items, OPENING))
    return {"summary": storable(summary), "opening_json": jsontext.compact(items)}


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_pieces")]

    operations = [
        upgrade_column("runs.Session", "setup_json", setups.setup),
        upgrade_column("runs.Run", "setup_json", setups.setup),
        upgrade_rows("runs.Run", ["summary", "opening_json"], opened),
        upgrade_column("runs.StoredRound", "record_json", conversations.round_),
        # An old run's text stays in one part, which a search reads like any other.
        migrations.RunSQL(
            "INSERT INTO runs_searchtext (run_id, part, tools, text)"
            " SELECT run_id, 0, tools, text FROM runs_runtext"
        ),
    ]
