"""Invites, people and their roles."""
