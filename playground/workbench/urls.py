from typing import Any

from django.urls import include, path

from playground.runs.socket import SessionSocket
from playground.workbench import sessions, views, wire

_of_session = [
    path("", views.page, name="session"),
    path("rename/", sessions.rename, name="session-rename"),
    path("delete/", sessions.delete, name="session-delete"),
    path("setup/", views.setup_pane, name="setup"),
    path("save/", views.save, name="save"),
    path("run/", views.run, name="run"),
    path("stop/", views.stop, name="stop"),
    path("wire/", wire.pane, name="wire"),
]

urlpatterns = [
    path("", sessions.home, name="home"),
    path("sessions/", sessions.index, name="sessions"),
    path("sessions/new/", sessions.create, name="session-create"),
    path("sessions/<int:session_id>/", include(_of_session)),
    path("runs/<int:run_id>/retry/", views.retry, name="retry"),
    path("runs/<int:run_id>/<int:position>/answer/", views.answer, name="answer"),
]

socket_patterns: list[Any] = [path("sessions/<int:session_id>/live/", SessionSocket.as_asgi())]
