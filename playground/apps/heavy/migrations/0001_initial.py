from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Progress",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("what", models.TextField()),
                ("done", models.BigIntegerField()),
                ("total", models.BigIntegerField()),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
    ]
