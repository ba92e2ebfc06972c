"""The rule catalogue, drawn from the declarations: `python -m pytest_rlconform.catalogue`."""

import importlib
from collections.abc import Iterable, Iterator
from types import ModuleType

from rlconform_checks import FAMILIES

from .core.rules import RULES, Rule
from .envs.rules import ABOUT, ENV_RULES
from .errors import unknown

_INTRODUCTION = """\
# Rules

<!-- Generated: python -m pytest_rlconform.catalogue > docs/rules.md -->

A rule's id is permanent. A broken `must` fails. A broken `should` warns, and fails under
`--rl-strict`. Choose rules with `--rl-rule STEP-3`, or a family with `--rl-rule STEP`."""


def import_family(family: str) -> ModuleType:
    return importlib.import_module(f"rlconform_checks.{FAMILIES[family]}")


def bundled_rules() -> list[Rule]:
    rules: list[Rule] = []
    for family in FAMILIES:
        import_family(family)
        rules += sorted((r for r in RULES.values() if r.family == family), key=lambda r: r.number)
    return [*rules, *ENV_RULES.values()]


def rules_named(names: Iterable[str]) -> list[Rule]:
    """By id or by family."""
    chosen: dict[str, Rule] = {}
    for name in names:
        rules = bundled_rules()
        matching = {rule.id: rule for rule in rules if name.upper() in (rule.id, rule.family)}
        if not matching:
            choices = f"the families {', '.join(FAMILIES)} and ENV, or a rule such as STEP-3"
            raise unknown("rule", name, [*FAMILIES, "ENV", *(rule.id for rule in rules)], choices)
        chosen |= matching
    return list(chosen.values())


def _lines() -> Iterator[str]:
    yield _INTRODUCTION
    rules = bundled_rules()
    about = {family: import_family(family).__doc__ for family in FAMILIES} | {"ENV": ABOUT}
    for family, text in about.items():
        yield f"\n## {family}\n\n{text}\n"
        yield "| Id | Level | Rule | Notes |\n|---|---|---|---|"
        for rule in rules:
            if rule.family == family:
                yield f"| {rule.id} | {rule.level} | {rule.sentence} | {rule.notes} |"


def markdown() -> str:
    return "\n".join(_lines()) + "\n"


if __name__ == "__main__":
    print(markdown(), end="")
