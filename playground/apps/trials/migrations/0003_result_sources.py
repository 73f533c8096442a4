from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column
from playground.core.session_file.upgrade import setups


class Migration(migrations.Migration):
    dependencies = [("trials", "0002_trial_run")]

    operations = [upgrade_column("trials.Trial", "setup_json", setups.setup)]
