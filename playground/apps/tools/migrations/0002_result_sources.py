from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column
from playground.core.session_file.upgrade import setups


class Migration(migrations.Migration):
    dependencies = [("authoring", "0001_initial")]

    operations = [upgrade_column("authoring.LibraryTool", "tool_json", setups.tool)]
