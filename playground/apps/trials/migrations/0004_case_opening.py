from typing import Any

from django.db import migrations

from playground.apps.runs.upgrading import upgrade_column
from playground.core.session_file.upgrade.openings import with_opening


def cases(value: list[Any]) -> list[Any]:
    return [with_opening(case) for case in value]


class Migration(migrations.Migration):
    dependencies = [("trials", "0003_result_sources")]

    operations = [
        upgrade_column("trials.Trial", "cases_json", cases),
        upgrade_column("trials.TrialLink", "report_json", lambda old: old | {"cases": cases(old["cases"])}),
    ]
