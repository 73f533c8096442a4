"""The pages where a setup is edited and run."""
