from django.apps import AppConfig


class ToolsConfig(AppConfig):
    name = "playground.apps.tools"
    # Released databases know its tables and migrations by this label.
    label = "authoring"
