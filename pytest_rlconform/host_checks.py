"""The checks in a host's own test modules: chosen by rule, and each with a name of its own."""

import pytest

from .catalogue import bundled_rules
from .core.rules import RULES
from .errors import unknown
from .scope import key_of_item
from .selection import check_in
from .settings import Settings
from .suite import Families


class HostChecks:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        own = {i: check for i in items if (check := check_in(i)) and not i.getparent(Families)}
        owners: dict[object, pytest.Item] = {}
        for item in own:
            if (owner := owners.setdefault(key_of_item(item), item)).nodeid != item.nodeid:
                raise pytest.UsageError(
                    f"{owner.nodeid} and {item.nodeid} would have one name in the report; "
                    "give one a case= in its @rule, or a name= in add_checks"
                )
        if chosen := {name.upper() for name in self.settings.rules}:
            rules = [*bundled_rules(), *RULES.values()]
            known = list(dict.fromkeys(name for rule in rules for name in (rule.family, rule.id)))
            for name in sorted(chosen.difference(known)):
                choices = "the families that `rlconform rules` lists, and your own"
                raise pytest.UsageError(str(unknown("rule", name, known, choices)))
            others = {
                i for i, check in own.items() if not chosen & {check.rule.id, check.rule.family}
            }
            config.hook.pytest_deselected(items=[item for item in items if item in others])
            items[:] = [item for item in items if item not in others]
