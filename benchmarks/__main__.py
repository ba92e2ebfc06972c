"""Time each feature through each of its interfaces, beside its baseline, and print the tables.

Usage: python -m benchmarks [PART ...]
"""

import argparse
import tempfile
from pathlib import Path

from . import audit, certify, compare, suite

PARTS = {
    "suite": suite.whole_runs,
    "one-rule": suite.one_rule,
    "own-class": suite.own_class,
    "spawn": suite.warm_against_spawn,
    "hang": suite.hang,
    "xdist": suite.two_workers,
    "plain": suite.plain_pytest,
    "certify": certify.whole_runs,
    "contract": certify.against_the_loop,
    "memory": certify.memory,
    "compare": compare.comparisons,
    "report": compare.reports,
    "audit": audit.against_the_loop,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
chosen = parser.parse_args().parts or PARTS
if unknown := [part for part in chosen if part not in PARTS]:
    parser.error(f"no part {unknown[0]}; choose from {', '.join(PARTS)}")
for part in chosen:
    print(f"\n## {part}\n")
    with tempfile.TemporaryDirectory() as folder:
        PARTS[part](Path(folder))
