import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
        ("sharing", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ProviderCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Running"),
                            ("complete", "Complete"),
                            ("stopped", "Cancelled"),
                            ("capped", "Spending limit reached"),
                            ("interrupted", "Interrupted"),
                            ("error", "Failed"),
                        ],
                        db_index=True,
                        default="draft",
                        max_length=12,
                    ),
                ),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("cancel_asked", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("problem", models.TextField(blank=True)),
                ("provider", models.CharField(max_length=20)),
                ("origin", models.CharField(max_length=20)),
                ("model", models.CharField(max_length=200)),
                ("token_cap", models.PositiveIntegerField()),
                ("sent", models.PositiveIntegerField(default=0)),
                ("runs_json", models.TextField(default="{}")),
                ("cells_json", models.TextField(default="[]")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.session"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("running", "Running"),
                            ("complete", "Complete"),
                            ("stopped", "Cancelled"),
                            ("capped", "Spending limit reached"),
                            ("interrupted", "Interrupted"),
                            ("error", "Failed"),
                        ],
                        db_index=True,
                        default="draft",
                        max_length=12,
                    ),
                ),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("lease_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("cancel_asked", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("problem", models.TextField(blank=True)),
                ("title", models.CharField(max_length=200)),
                ("repeats", models.PositiveIntegerField(default=10)),
                ("concurrency", models.PositiveIntegerField(default=4)),
                ("most_dollars", models.FloatField(default=5, null=True)),
                ("most_tokens", models.BigIntegerField(null=True)),
                ("dollars", models.FloatField(default=0)),
                ("tokens", models.BigIntegerField(default=0)),
                ("planned", models.PositiveIntegerField(default=0)),
                ("rate_limited", models.BooleanField(default=False)),
                ("columns_json", models.TextField(default="[]")),
                ("variants_json", models.TextField(default="[]")),
                ("setup_json", models.TextField()),
                ("cases_json", models.TextField(default="[]")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.session",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Host",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("variant", models.PositiveIntegerField()),
                ("case", models.PositiveIntegerField()),
                ("part", models.PositiveIntegerField()),
                (
                    "session",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hosting", to="runs.session"
                    ),
                ),
                (
                    "trial",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="hosts", to="trials.trial"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TrialLink",
            fields=[
                (
                    "link_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="sharing.link",
                    ),
                ),
                ("report_json", models.TextField()),
                (
                    "trial",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="links", to="trials.trial"
                    ),
                ),
            ],
            bases=("sharing.link",),
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("variant", models.PositiveIntegerField()),
                ("case", models.PositiveIntegerField()),
                ("repeat", models.PositiveIntegerField()),
                ("verdict", models.CharField(max_length=10)),
                ("outcome_json", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
                (
                    "trial",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="trials.trial",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("trial", "variant", "case", "repeat"), name="one_result_per_slot"
                    )
                ],
            },
        ),
    ]
