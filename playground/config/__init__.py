"""Settings, URLs, the ASGI application and the command's entry point."""
