from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0004_drop_run_text"),
    ]

    operations = [
        migrations.AlterField(
            model_name="run",
            name="status",
            field=models.CharField(
                choices=[
                    ("running", "Running"),
                    ("waiting", "Waiting for you"),
                    ("complete", "Complete"),
                    ("invalid", "Invalid JSON output"),
                    ("capped", "Round cap reached"),
                    ("truncated", "Truncated"),
                    ("refused", "Refused"),
                    ("error", "Failed"),
                    ("stopped", "Stopped"),
                    ("interrupted", "Interrupted"),
                    ("imported", "Imported"),
                    ("draft", "Draft"),
                ],
                db_index=True,
                default="running",
                max_length=12,
            ),
        ),
    ]
