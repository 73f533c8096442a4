"""The subcommands of fc-playground."""
