from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column
from playground.core.session_file.upgrade import setups


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]

    operations = [
        upgrade_column("runs.Session", "setup_json", setups.setup),
        upgrade_column("runs.Run", "setup_json", setups.setup),
    ]
