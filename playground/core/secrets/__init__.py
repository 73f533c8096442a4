"""What counts as a secret, and how it is kept out of live traffic, shared sessions and pasted text."""
