"""The Django apps, one for each thing that people do."""
