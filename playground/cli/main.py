"""The fc-playground command. Each subcommand is imported only when it runs."""

import argparse
import io
import os
import sys
from importlib import import_module
from typing import Any

from playground.core.phrases import InputError

DJANGO_COMMANDS = ("check", "dumpdata", "loaddata", "makemigrations", "migrate", "shell", "showmigrations")


class _Version(argparse.Action):
    """argparse's own needs the version in advance, and looking it up would slow every command."""

    def __call__(self, parser: argparse.ArgumentParser, *_arguments: Any, **_options: Any) -> None:
        from importlib.metadata import version

        print(f"fc-playground {version('fc-playground')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fc-playground", description="Try, debug and teach function calling."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str, files: str | int = 0) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose)
        if files:
            added.add_argument("files", metavar="FILE", nargs=files, help="a file, or - for standard input")
            added.add_argument("--json", action="store_true", help="print one JSON object a line")
        return added

    serve = command("serve", "start the web app")
    link = command("link", "print a new link that signs the owner in")
    for with_address in (serve, link):
        with_address.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        with_address.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    serve.add_argument("--no-browser", action="store_true", help="do not open the link")
    command("backup", "copy the database into a file, also while serving").add_argument(
        "file", metavar="FILE"
    )
    command("restore", "put a backup in the database's place").add_argument("file", metavar="FILE")
    run = command("run", "run a session file or a request body through the tool loop", files=1)
    run.add_argument("--message", help="send this after the file's conversation")
    run.add_argument("--allow-network", action="store_true", help="run a session file's HTTP and MCP tools")
    trial = command("trial", "run a session file or a request body many times, and grade the runs", files=1)
    trial.add_argument("--repeat", metavar="N", default="10", help="runs of each case (default: %(default)s)")
    expected = trial.add_mutually_exclusive_group()
    expected.add_argument("--expect-call", metavar="NAME", action="append", default=[], help="repeatable")
    expected.add_argument("--expect-no-call", action="store_true", help="a run must call no tool")
    trial.add_argument("--min-pass", metavar="RATE", help="exit with 1 below this, such as 0.9 or 90%%")
    trial.add_argument("--cases", metavar="FILE", help="messages and what is expected, as CSV or JSON Lines")
    trial.add_argument(
        "--variant", metavar="CHANGES", action="append", default=[], help="such as model=small,strict=off"
    )
    trial.add_argument("--calls-only", action="store_true", help="skip answers that no run can reach")
    trial.add_argument("--concurrency", metavar="N", help="runs at once (default: 4)")
    trial.add_argument("--max-cost", metavar="DOLLARS", help="start no run after spending this")
    trial.add_argument("--max-total-tokens", metavar="N", help="start no run after using this many")
    trial.add_argument("--allow-network", action="store_true", help="run a session file's HTTP GET tools")
    check = command("check-provider", "find out which settings the environment's provider keeps")
    check.add_argument("--model", help="default: PLAYGROUND_MODEL")
    check.add_argument("--endpoint", choices=["chat", "responses"], help="default: both")
    check.add_argument("--max-tokens", metavar="N", help="the token cap of each request (default: 1024)")
    check.add_argument("--json", action="store_true", help="print one JSON object, with the exchanges")
    command("assemble", "read captured streams or replies", files="+")
    doctor = command("doctor", "check requests, curl commands, tools or schemas", files="+")
    doctor.add_argument("--fix", action="store_true", help="print each repaired document")
    doctor.add_argument("--endpoint", choices=["chat", "responses"], help="default: told from the text")
    doctor.add_argument("--profile", choices=["openai", "azure", "fine_tuned"], help="whose strict rules")
    convert = command("convert", "print requests in one format", files="+")
    convert.add_argument("--to", choices=["chat", "responses"], required=True)
    return parser


def main() -> int:
    os.environ["DJANGO_SETTINGS_MODULE"] = "playground.config.settings"
    if sys.argv[1:] and sys.argv[1] in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        execute_from_command_line()
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    options = _parser().parse_args()
    try:
        return int(import_module(f"playground.cli.{options.command.replace('-', '_')}").main(options))
    except InputError as error:
        print(f"fc-playground: {error.message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
