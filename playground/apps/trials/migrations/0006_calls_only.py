from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trials", "0005_shared_lease")]

    operations = [
        migrations.AddField("trial", "calls_only", models.BooleanField(default=False)),
        # Each probe has a session of its own, which its run names.
        migrations.RemoveField("providercheck", "session"),
    ]
