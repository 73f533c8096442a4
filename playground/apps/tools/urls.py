from django.urls import include, path

from playground.apps.tools import adding, editor, mcp_tools, mock_files

_of_session = [
    path("", adding.page, name="tools"),
    path("preview/", adding.preview, name="tool-preview"),
    path("add/", adding.add, name="tool-add"),
    path("mcp/connect/", mcp_tools.connect, name="mcp-connect"),
    path("mcp/add/", mcp_tools.add, name="mcp-add"),
    path("<slug:key>/", editor.page, name="tool"),
    path("<slug:key>/save/", editor.save, name="tool-save"),
    path("<slug:key>/files/", mock_files.files, name="mock-files"),
    path("<slug:key>/delete/", editor.delete, name="tool-delete"),
]

urlpatterns = [
    path("sessions/<int:session_id>/tools/", include(_of_session)),
    path("library/<int:tool_id>/shelf/", adding.offer, name="library-shelf"),
    path("library/<int:tool_id>/delete/", adding.forget, name="library-delete"),
]
