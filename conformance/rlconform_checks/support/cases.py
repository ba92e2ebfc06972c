"""Say which variants a check, or one of its cases, fits."""

from collections.abc import Iterable, Mapping
from typing import Any

from pytest_rlconform.core.marks import Cases, needs, param, parametrize
from pytest_rlconform.core.traits import Trait

typical = needs(Trait.TYPICAL)
thorough = needs(Trait.THOROUGH)


def cases(name: str, values: Mapping[str, Any], everywhere: Iterable[str]) -> Cases:
    """Run the cases named in `everywhere` on all variants, and the others on typical ones."""
    common = set(everywhere)
    return parametrize(
        name,
        [
            param(value, id=case, marks=() if case in common else typical)
            for case, value in values.items()
        ],
    )
