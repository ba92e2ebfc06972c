"""Which of a baseline's checks this run should have had, so that a lost one is noticed."""

from hashlib import sha256
from typing import Any

import pytest

from .env_checks import EnvCheck
from .gate.changes import Key
from .selection import check_in, choices_of, variant_of
from .settings import Settings


def key_of_item(item: pytest.Item) -> Key | None:
    if isinstance(item, EnvCheck):
        rule, _, variant = item.check.partition("/")
        return item.env, rule, variant
    check = check_in(item)
    return (choices_of(item)[0].backend.name, check.rule.id, variant_of(item)) if check else None


class Scope:
    """It goes by what was collected, before `-k`, `-m` and node ids chose among that."""

    def __init__(self, config: pytest.Config, settings: Settings, *, with_suite: bool) -> None:
        self.config, self.settings, self.with_suite = config, settings, with_suite
        self.collected: set[Key] = set()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if key := key_of_item(item):
            self.collected.add(key)

    def pytest_collection_finish(self) -> None:
        getattr(self.config, "workeroutput", {})["rl_collected"] = sorted(self.collected)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.collected.update(map(tuple, getattr(node, "workeroutput", {}).get("rl_collected", ())))

    @property
    def digest(self) -> str:
        """The same for each shard of one run."""
        return sha256(ascii(sorted(self.collected)).encode()).hexdigest()[:16]

    def gone(self, known: list[Key], bundled_families: set[str]) -> set[Key]:
        if self.config.getoption("lf", False):  # which collects only some
            return set()
        subjects = {subject for subject, _, _ in self.collected}
        own_rules = (
            {rule for _, rule, _ in self.collected}
            if not any("::" in a for a in self.config.args)
            else set()
        )

        def is_due(subject: str, rule: str) -> bool:
            family = rule.partition("-")[0]
            if family not in bundled_families:  # a user's own, whose file may not have been named
                return rule in own_rules
            chosen = {name.upper() for name in self.settings.names("rule", subject)}
            return self.with_suite and (not chosen or bool(chosen & {rule, family}))

        # The variants of ENV-23 are whichever backends were named.
        return {
            key
            for key in known
            if key not in self.collected
            and key[0] in subjects
            and is_due(*key[:2])
            and key[1] != "ENV-23"
        }
