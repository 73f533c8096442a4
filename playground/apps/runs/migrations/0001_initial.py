import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import playground.apps.runs.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("provider_name", models.CharField(max_length=100)),
                ("model", models.CharField(max_length=200)),
                ("endpoint", models.CharField(max_length=10)),
                (
                    "status",
                    models.CharField(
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
                        ],
                        db_index=True,
                        default="running",
                        max_length=12,
                    ),
                ),
                ("fault", models.CharField(blank=True, max_length=10)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("tab", models.CharField(blank=True, max_length=32)),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField(null=True)),
                ("stop_asked", models.BooleanField(default=False)),
                ("message", models.TextField(blank=True)),
                ("preamble_json", models.TextField(blank=True)),
                ("setup_json", models.TextField()),
                (
                    "beside",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
            bases=(playground.apps.runs.models.HasSetup, models.Model),
        ),
        migrations.CreateModel(
            name="RunText",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="text",
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                ("tools", models.TextField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200)),
                ("title_key", models.TextField(blank=True)),
                ("kind", models.CharField(blank=True, max_length=10)),
                ("home", models.CharField(blank=True, max_length=200)),
                ("pinned", models.BooleanField(default=False)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("edited_by", models.CharField(blank=True, max_length=32)),
                ("activity", models.PositiveIntegerField(default=0)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("message", models.TextField(blank=True)),
                ("setup_json", models.TextField()),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sessions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="runs.session",
                    ),
                ),
            ],
            bases=(playground.apps.runs.models.HasSetup, models.Model),
        ),
        migrations.AddField(
            model_name="run",
            name="session",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="runs.session"
            ),
        ),
        migrations.CreateModel(
            name="StoredRound",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("record_json", models.TextField()),
                ("request", models.BinaryField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rounds",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("offset", models.PositiveIntegerField(default=0)),
                ("data", models.BinaryField()),
                ("timings_json", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "position", "offset"), name="one_segment_per_offset"
                    )
                ],
            },
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["owner", "-updated_at"], name="runs_sessio_owner_i_a3a327_idx"),
        ),
        migrations.AddConstraint(
            model_name="storedround",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="one_round_per_position"),
        ),
    ]
