"""One share of the checks, for one job of a CI matrix."""

import pytest

from .env_checks import EnvCheck
from .selection import choices_of


class Shard:
    """The host's other tests run in every shard."""

    def __init__(self, number: int, count: int) -> None:
        self.number, self.count = number, count

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        # An env's checks come from one run, so they stay together.
        units = {
            item: item.env if isinstance(item, EnvCheck) else item.nodeid
            for item in items
            if isinstance(item, EnvCheck) or choices_of(item)
        }
        # Dealt out in turn, since neighbours cost about the same; sorted, in case of a shuffle.
        ours = set(sorted(set(units.values()))[self.number - 1 :: self.count])
        others = {item for item, unit in units.items() if unit not in ours}
        config.hook.pytest_deselected(items=[item for item in items if item in others])
        items[:] = [item for item in items if item not in others]
