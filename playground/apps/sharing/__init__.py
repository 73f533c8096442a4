"""Links to snapshots and live sessions, and the team shelf."""
