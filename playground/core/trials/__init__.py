"""Trials and provider checks: many unattended runs, and what can be told from them."""
