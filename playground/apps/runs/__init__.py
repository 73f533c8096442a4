"""Sessions and runs: stored, driven and drawn."""
