"""Prints the figures of docs/performance.md: all of them, or those of the parts named as arguments."""

import sys
from importlib import import_module

PARTS = (
    "page",
    "relay",
    "crowd",
    "history",
    "storage",
    "heavy",
    "editor",
    "edits",
    "doctor",
    "trials",
    "soak",
)

for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"No part is named {part}. They are: {', '.join(PARTS)}.")
    for label, figure in import_module(f"benchmarks.{part}").measure():
        print(f"| {part} | {label} | {figure} |", flush=True)
