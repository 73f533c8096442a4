from django.urls import include, path

from playground.apps.trials import checks, drafting, from_session, running, views

_of_trial = [
    path("", views.page, name="trial"),
    path("progress/", views.progress, name="trial-progress"),
    path("share/", views.share, name="trial-share"),
    path("cases/", drafting.cases, name="trial-cases"),
    path("cases/change/", drafting.change_cases, name="trial-change-cases"),
    path("variants/", drafting.variants, name="trial-variants"),
    path("variants/change/", drafting.change_variants, name="trial-change-variants"),
    path("settings/", drafting.change_settings, name="trial-settings"),
    path("start/", running.start, name="trial-start"),
    path("cancel/", running.cancel, name="trial-cancel"),
    path("resume/", running.resume, name="trial-resume"),
    path("copy/", running.copy, name="trial-copy"),
    path("delete/", running.delete, name="trial-delete"),
]

urlpatterns = [
    path("trials/", views.index, name="trials"),
    path("trials/new/", from_session.create, name="trial-create"),
    path("trials/<int:trial_id>/", include(_of_trial)),
    path("runs/<int:run_id>/case/", from_session.case_of_run, name="trial-case-of-run"),
    path("sessions/<int:session_id>/trial/", from_session.variants_of_columns, name="trial-of-columns"),
    path("t/<slug:token>/", views.shared, name="shared-trial"),
    path("providers/<slug:key>/check/", checks.page, name="provider-check"),
    path("providers/<slug:key>/check/start/", checks.start, name="provider-check-start"),
    path("providers/<slug:key>/check/cancel/", checks.cancel, name="provider-check-cancel"),
]
