from django.db import migrations, models


def _id() -> "models.BigAutoField[int, int]":
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _keys(model: str, *names: str) -> list[migrations.AddField]:
    """Nullable, so that SQLite adds them without copying the table."""
    return [
        migrations.AddField(model, f"{name}_key", models.BinaryField(max_length=16, null=True))
        for name in names
    ]


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]

    operations = [
        migrations.RenameField("run", "message", "summary"),
        migrations.RenameField("run", "preamble_json", "opening_json"),
        migrations.AddField(
            "run",
            "branched_from",
            models.ForeignKey(null=True, on_delete=models.DO_NOTHING, related_name="+", to="runs.run"),
        ),
        *_keys("session", "setup"),
        *_keys("run", "opening", "setup"),
        *_keys("storedround", "record", "request", "reply", "timings"),
        migrations.AddIndex(
            "run", models.Index(fields=["id"], condition=models.Q(setup_key=None), name="loose_runs")
        ),
        migrations.AddIndex(
            "storedround",
            models.Index(fields=["id"], condition=models.Q(record_key=None), name="loose_rounds"),
        ),
        migrations.CreateModel(
            "StoredPiece",
            [
                ("id", _id()),
                ("key", models.BinaryField(max_length=16, unique=True)),
                ("kind", models.CharField(max_length=1)),
                ("size", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            "Holding",
            [
                ("id", _id()),
                (
                    "session",
                    models.ForeignKey(
                        "runs.session", models.PROTECT, related_name="holdings", db_index=False
                    ),
                ),
                ("piece", models.ForeignKey("runs.storedpiece", models.PROTECT, related_name="+")),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=["session", "piece"], name="one_holding_per_piece")
                ]
            },
        ),
        migrations.CreateModel(
            "SearchText",
            [
                ("id", _id()),
                ("run", models.ForeignKey("runs.run", models.CASCADE, related_name="+", db_index=False)),
                ("part", models.PositiveIntegerField()),
                ("tools", models.TextField()),
                (
                    "piece",
                    models.ForeignKey(
                        "runs.storedpiece",
                        models.DO_NOTHING,
                        null=True,
                        related_name="+",
                        db_index=False,
                        db_constraint=False,
                    ),
                ),
                ("text", models.TextField()),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=["run", "part"], name="one_search_text_per_part")
                ]
            },
        ),
    ]
