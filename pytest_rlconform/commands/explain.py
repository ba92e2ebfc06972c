"""`rlconform explain`."""

from argparse import Namespace

from ..catalogue import rules_named
from ..envs.rules import EnvRule
from ..text import wrapped
from . import CLEAN

_LEVELS = {
    "must": "must: breaking it fails",
    "should": "should: breaking it warns, and fails a strict run",
}


def run(arguments: Namespace) -> int:
    for rule in rules_named(arguments.ids):
        fields = {"rule": rule.sentence, "level": _LEVELS[rule.level], "notes": rule.notes}
        if isinstance(rule, EnvRule):
            fields |= {
                "harm": rule.harm,
                "fix": rule.fix,
                "run": f"rlconform certify TARGET --rule {rule.id}",
            }
        else:
            fields["run"] = f"pytest -p rlconform --rl-backend NAME --rl-rule {rule.id}"
        print(rule.id)
        for label, text in fields.items():
            if text:
                print(wrapped(text, f"  {label:<7}"))
    return CLEAN
