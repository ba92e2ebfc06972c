"""`rlconform explain`."""

from argparse import Namespace
from collections.abc import Mapping

from ..catalogue import rules_named
from ..core.rules import Rule
from ..envs.rules import EnvRule
from ..errors import unknown
from ..findings import Finding, findings_of
from ..registry import LIBRARIES
from ..text import wrapped
from . import CLEAN

_LEVELS = {
    "must": "must: breaking it fails",
    "should": "should: breaking it warns, and fails a strict run",
}


def _show(title: str, fields: Mapping[str, str]) -> None:
    print(title)
    for label, text in fields.items():
        if text:
            print(wrapped(text, f"  {label:<7}"))


def _show_rule(rule: Rule, known: Mapping[str, Finding]) -> None:
    fields = {"rule": rule.sentence, "level": _LEVELS[rule.level], "notes": rule.notes}
    if isinstance(rule, EnvRule):
        fields |= {"harm": rule.harm, "fix": rule.fix}
        command = f"rlconform certify TARGET --rule {rule.id}"
    else:
        command = f"pytest -p rlconform --rl-backend NAME --rl-rule {rule.id}"
    breaches = ", ".join(name for name, found in known.items() if rule.id in found.rules)
    _show(rule.id, fields | {"known": breaches, "run": command})


def _show_finding(found: Finding) -> None:
    fields = {"what": found.happens, "rules": ", ".join(found.rules), "seen": found.versions}
    _show(found.name, fields | {"shows": found.shows, "basis": found.basis})
    print(wrapped(found.workaround, "  avoid  "))
    print(f"  script {found.script}")


def run(arguments: Namespace) -> int:
    known = {found.name: found for backend in LIBRARIES for found in findings_of(backend)}
    findings = [name for name in arguments.ids if "/" in name]
    rules = rules_named(name for name in arguments.ids if name not in findings)
    for name in findings:
        if name not in known:
            raise unknown("finding", name, list(known), "those that `rlconform explain RULE` names")
    for rule in rules:
        _show_rule(rule, known)
    for name in findings:
        _show_finding(known[name])
    return CLEAN
