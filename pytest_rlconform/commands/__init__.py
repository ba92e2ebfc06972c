"""The `rlconform` command. Its exit codes are pytest's: 0 clean, 1 findings, 4 bad usage."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from ..errors import UsageError
from ..options import FOR_AN_ENV, OPTIONS, add_options
from ..settings import Settings, root_above

CLEAN, FINDINGS, INTERRUPTED, BAD_USAGE = 0, 1, 2, 4


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise UsageError(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rlconform", description="Conformance checks for RL plumbing.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *keys: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        add_options(sub.add_argument, "--", keys)
        return sub

    general = [key for key in OPTIONS if key not in ("env", *FOR_AN_ENV)]
    certify = command("certify", "Look for faults in your own env.", *general, *FOR_AN_ENV)
    certify.add_argument(
        "env", nargs="*", metavar="TARGET", help=OPTIONS["env"][2].removeprefix("certify ")
    )
    certify.add_argument(
        "-s", "--show-output", action="store_true", help="show what the env prints"
    )
    return parser


def settings_from(arguments: argparse.Namespace) -> Settings:
    typed = {key: vars(arguments).get(key.replace("-", "_")) for key in OPTIONS}
    typed["env"] = typed["env"] or None
    return Settings(typed, Path.cwd(), root_above(Path.cwd()))


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(errors="backslashreplace")
    try:
        parsed = _parser().parse_args(arguments)
        status: int = import_module(f".{parsed.command}", __name__).run(parsed)
    except UsageError as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return BAD_USAGE
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
