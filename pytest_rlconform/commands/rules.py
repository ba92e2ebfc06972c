"""`rlconform rules`."""

from argparse import Namespace

from ..catalogue import bundled_rules, rules_named
from . import CLEAN


def run(arguments: Namespace) -> int:
    for rule in rules_named(arguments.ids) or bundled_rules():
        print(f"{rule.id:<8} {rule.level:<6} {rule.sentence}")
    return CLEAN
