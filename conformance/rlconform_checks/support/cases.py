"""Say which variants a check, or one of its cases, fits."""

from collections.abc import Iterable, Mapping
from typing import Any

import pytest

from pytest_rlconform.core.backend import Trait

needs = pytest.mark.rl_needs
typical = needs(Trait.TYPICAL)


def cases(name: str, values: Mapping[str, Any], everywhere: Iterable[str]) -> pytest.MarkDecorator:
    """Run the cases named in `everywhere` on all variants, and the others on typical ones."""
    common = set(everywhere)
    return pytest.mark.parametrize(
        name,
        [
            pytest.param(value, id=case, marks=() if case in common else typical)
            for case, value in values.items()
        ],
    )
