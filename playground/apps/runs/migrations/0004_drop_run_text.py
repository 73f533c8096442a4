from django.db import migrations


class Migration(migrations.Migration):
    """Apart, since PostgreSQL alters no table in a transaction that has changed its rows."""

    dependencies = [("runs", "0003_upgrade_records")]

    operations = [migrations.DeleteModel("RunText")]
