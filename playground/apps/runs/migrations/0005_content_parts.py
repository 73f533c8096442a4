from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column
from playground.core.session_file.upgrade import conversations


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_fill_opening")]

    operations = [upgrade_column("runs.StoredRound", "record_json", conversations.round_)]
