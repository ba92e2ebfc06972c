"""The `rlconform` command. Its exit codes are pytest's: 0 clean, 1 findings, 4 bad usage."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from ..errors import UsageError, unknown
from ..options import FOR_AN_ENV, OPTIONS, add_options
from ..settings import Settings, root_above
from ..text import printable

CLEAN, FINDINGS, INTERRUPTED, BAD_USAGE, STOP_GIT = 0, 1, 2, 4, 128


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise UsageError(message)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """A verb names its own nearest option."""
        parsed, extra = super().parse_known_args(args, namespace)
        for word in extra:
            if word.startswith("--") and self._subparsers is None:
                options = [name for name in self._option_string_actions if name[1] == "-"]
                raise unknown("option", word.partition("=")[0], options)
        return parsed, extra


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rlconform", description="Conformance checks for RL plumbing.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *keys: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        add_options(sub.add_argument, "--", keys)
        return sub

    general = [key for key in OPTIONS if key not in ("env", "thorough", "shard", *FOR_AN_ENV)]
    add = command("certify", "Look for faults in your own env.", *general, *FOR_AN_ENV).add_argument
    add("env", nargs="*", metavar="TARGET", help=OPTIONS["env"][2].removeprefix("certify "))
    add("-s", "--show-output", action="store_true", help="show what the env prints")
    add("--no-config", action="store_true", help="do not read pyproject.toml")

    asked = ["backend", "env", "rule", "thorough", "strict", "start-method", "hang-seconds"]
    asked += FOR_AN_ENV
    sides = "pins such as 'torchrl==0.8.1', a checkout, a wheel, an interpreter, or 'current'"
    add = command("compare", "What changes between two releases?", *asked, "report").add_argument
    add("--old", default="current", metavar="SIDE", help=f"{sides} (the default)")
    add("--new", required=True, metavar="SIDE", help="the same")

    add = command("bisect", "Find the release where a rule's verdict changes.", *asked).add_argument
    add("--old", metavar="PIN", help="the first release of the range, such as torchrl==0.7.1")
    add("--new", metavar="PIN", help="the last")
    add(
        "--checkout",
        nargs="?",
        const=".",
        metavar="SIDE",
        help="for git bisect run: exit 0 if the rule holds, 1 if not, 125 if nothing can be told",
    )
    add("--find-fix", action="store_true", help="with --checkout: swap 0 and 1")

    add = command(
        "report", "Merge JSON reports, and write other forms of them.", "report"
    ).add_argument
    add("runs", nargs="*", metavar="JSON", help="with no --report, Markdown is printed")
    add("--schema", action="store_true", help="print the JSON report's schema")

    add = command("script", "Print a script that shows one failure of a report.").add_argument
    add("run", metavar="JSON")
    add("id", metavar="RULE")
    add("words", nargs="*", metavar="WORD", help="in its subject, variant or signature")

    command("rules", "List the rules.").add_argument("ids", nargs="*", metavar="FAMILY")
    command("explain", "Describe a rule or a finding.").add_argument("ids", nargs="+", metavar="ID")
    return parser


def settings_from(arguments: argparse.Namespace) -> Settings:
    typed = {key: vars(arguments).get(key.replace("-", "_")) for key in OPTIONS}
    typed["env"] = typed["env"] or None
    read = not getattr(arguments, "no_config", False)
    return Settings(typed, Path.cwd(), root_above(Path.cwd()) if read else Path.cwd(), read=read)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        getattr(stream, "reconfigure", dict)(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Git takes 4 for a bad commit, and stops for anything from 128 on.
    for_git = words[:1] == ["bisect"] and any(word.startswith("--checkout") for word in words)
    try:
        parsed = _parser().parse_args(words)
        status: int = import_module(f".{parsed.command}", __name__).run(parsed)
    except UsageError as error:
        print(printable(f"ERROR: {error}"), file=sys.stderr)
        return STOP_GIT if for_git else BAD_USAGE
    except KeyboardInterrupt:
        return STOP_GIT if for_git else INTERRUPTED
    return status
