"""Where requests go, and the secrets they carry."""
