"""Version 1 records as they are now: pure functions from JSON to JSON, which leave newer JSON as it is."""
