"""A session as one file: its format, and what must not leave with it."""
