from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_result_sources")]

    operations = [
        migrations.RenameField("run", "message", "summary"),
        migrations.RenameField("run", "preamble_json", "opening_json"),
        migrations.AddField(
            "run",
            "branched_from",
            models.ForeignKey(null=True, on_delete=models.DO_NOTHING, related_name="+", to="runs.run"),
        ),
    ]
