#!/usr/bin/env python
"""The same as the fc-playground command."""

from playground.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
