from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("trials", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Result", "trials_result"),
                migrations.RenameModel("Result", "TrialRun"),
            ]
        )
    ]
