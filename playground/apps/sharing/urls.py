from typing import Any

from django.urls import include, path

from playground.apps.sharing import making, reading
from playground.apps.sharing.socket import LiveLinkSocket

_of_snapshot = [
    path("", making.preview, name="share-preview"),
    path("live/", making.preview, {"live": True}, name="share-preview-live"),
    path("link/", making.create, name="share-create"),
    path("offline/", making.offline, name="share-offline"),
]

urlpatterns = [
    path("sessions/<int:session_id>/share/", making.prepare, name="share"),
    path("sessions/<int:session_id>/share/<int:snapshot_id>/", include(_of_snapshot)),
    path("links/<int:link_id>/revoke/", making.revoke, name="link-revoke"),
    path("s/<slug:token>/", reading.page, name="shared"),
    path("s/<slug:token>/fork/", reading.fork, name="fork"),
    path("shelf/", reading.shelf, name="shelf"),
]

socket_patterns: list[Any] = [path("s/<slug:token>/live/", LiveLinkSocket.as_asgi())]
