from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("trials", "0004_case_opening")]

    operations = [
        migrations.RenameField("trial", "cancel_asked", "stop_asked"),
        migrations.RenameField("providercheck", "cancel_asked", "stop_asked"),
        migrations.AlterField("trial", "lease_until", models.DateTimeField(null=True)),
        migrations.AlterField("providercheck", "lease_until", models.DateTimeField(null=True)),
    ]
