"""Text that is kept once, however many requests and replies repeat it."""
