"""Run each real bug's rule on the releases before and after its fix, and print what flips.

Usage: python -m benchmarks.known_bugs [--witness] [ID ...]

A bug with no fixed release runs on today's. A bug counts only for its own cause: its witness, one
check of the rule, must be red with the recorded signature before, and pass after. With --witness
the rule's other checks are left out, which is far quicker.
"""

import argparse
import csv
import sys
import tempfile
from functools import cache
from pathlib import Path

from tests.backends.releases import pinned
from tests.harness import environment, suite

from .measuring import headings, row


def read_bugs():
    bugs = []
    for path in sorted(Path(__file__).with_name("bugs").glob("*.tsv")):
        with path.open() as table:
            bugs += csv.DictReader(table, delimiter="\t")
    return bugs


@cache
def verdicts(backend, rule, pins, keywords):
    """By variant."""
    paths = [pinned(pins.split())] if pins else []
    with tempfile.TemporaryDirectory() as folder:
        options = ("--rl-backend", backend, "--rl-rule", rule, "-k", keywords)
        run = suite(folder, *options, env=environment(*paths))
    return {key[2]: verdict for key, verdict in run.verdicts().items()}


def examine(bug, *, witness_only):
    """Whether the bug is caught, and the number of checks that flip or, if it is live, show it."""
    keywords = bug["witness"] if witness_only else ""
    ask = (bug["backend"], bug["rule"])
    before = verdicts(*ask, bug["bad"], keywords)
    red = {variant for variant, (outcome, _) in before.items() if outcome in ("fail", "warn")}
    if bug["good"]:
        after = verdicts(*ask, bug["good"], keywords)
        red = {variant for variant in red if after.get(variant, ("",))[0] == "pass"}
    else:
        red = {variant for variant in red if before[variant][1] == bug["signature"]}
    caught = bug["witness"] in red and before[bug["witness"]][1] == bug["signature"]
    return caught, len(red)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--witness", action="store_true")
    arguments = parser.parse_args()
    chosen = [bug for bug in read_bugs() if bug["id"] in arguments.ids or not arguments.ids]
    if unknown := set(arguments.ids) - {bug["id"] for bug in chosen}:
        parser.error(f"no such bug: {', '.join(sorted(unknown))}")
    headings("Bug", "Rule", "Bad", "Good", "Result", "Checks", "Witness", "Signature")
    missed = 0
    for bug in chosen:
        caught, count = examine(bug, witness_only=arguments.witness)
        missed += not caught
        result = ("flips" if bug["good"] else "shows") if caught else "MISSED"
        releases = [(bug[side].split() or ["-"])[0] for side in ("bad", "good")]
        row(bug["id"], bug["rule"], *releases, result, count, bug["witness"], bug["signature"])
    print(f"\n{len(chosen) - missed} of {len(chosen)} caught")
    sys.exit(bool(missed))
