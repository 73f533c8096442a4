"""The neutral conversation, and how each of the two formats writes and reads it."""
