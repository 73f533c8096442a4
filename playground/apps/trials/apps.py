from django.apps import AppConfig


class TrialsConfig(AppConfig):
    name = "playground.apps.trials"

    def ready(self) -> None:
        from playground.apps.runs.hub import hub
        from playground.apps.runs.templatetags.slots import fill

        fill("setting_notes", "trials/note.html")
        fill("run_actions", "trials/make_case.html")
        fill("block_actions", "trials/make_case_here.html")
        fill("column_actions", "trials/from_columns.html")
        hub.rescue_with(_rescue)


def _rescue() -> None:
    from playground.apps.trials.trial_worker import rescue_abandoned

    rescue_abandoned()
