from typing import Any

from django.urls import include, path

from playground.apps.runs.socket import SessionSocket
from playground.apps.workbench import attachment_views, branches, running, sessions, views, wire, writing

_of_session = [
    path("", views.page, name="session"),
    path("rename/", sessions.rename, name="session-rename"),
    path("setup/", views.setup_pane, name="setup"),
    path("save/", views.save, name="save"),
    path("run/", running.run, name="run"),
    path("write/", writing.write, name="write"),
    path("stop/", running.stop, name="stop"),
    path("attachments/", attachment_views.attachments, name="attachments"),
    path("wire/", wire.pane, name="wire"),
]

urlpatterns = [
    path("", sessions.home, name="home"),
    path("sessions/new/", sessions.create, name="session-create"),
    path("sessions/<int:session_id>/", include(_of_session)),
    path("runs/<int:run_id>/edit/", writing.edit_form, name="edit"),
    path("runs/<int:run_id>/go-on/", branches.go_on, name="go-on"),
    path("runs/<int:run_id>/restore/", branches.restore_setup, name="restore-setup"),
    path("runs/<int:run_id>/play/", running.play, name="play"),
    path("runs/<int:run_id>/retry/", running.retry, name="retry"),
    path("runs/<int:run_id>/<int:position>/answer/", running.answer, name="answer"),
]

socket_patterns: list[Any] = [path("sessions/<int:session_id>/live/", SessionSocket.as_asgi())]
