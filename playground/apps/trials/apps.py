from django.apps import AppConfig


class TrialsConfig(AppConfig):
    name = "playground.apps.trials"

    def ready(self) -> None:
        from playground.apps.runs.hub import hub
        from playground.apps.runs.templatetags.slots import fill

        fill("setting_notes", "trials/note.html")
        fill("run_actions", "trials/make_case.html")
        hub.on_open(_resume_trials)


async def _resume_trials() -> None:
    from playground.apps.trials.working import resume_abandoned

    await resume_abandoned()
