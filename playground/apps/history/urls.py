from django.urls import include, path

from playground.apps.history import comparing, copying, views

_of_session = [
    path("pin/", views.pin, name="session-pin"),
    path("duplicate/", copying.duplicate, name="session-duplicate"),
    path("delete/", views.delete, name="session-delete"),
    path("restore/", views.restore, name="session-restore"),
    path("destroy/", views.destroy, name="session-destroy"),
    path("export/", copying.export, name="session-export"),
]

urlpatterns = [
    path("sessions/", views.index, name="sessions"),
    path("sessions/import/", copying.import_file, name="session-import"),
    path("sessions/<int:session_id>/", include(_of_session)),
    path("compare/", comparing.compare, name="compare"),
]
