"""Checks over a whole request, and over a reply against its request; conversion; the twin view."""
