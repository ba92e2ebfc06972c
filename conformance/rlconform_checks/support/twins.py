"""Judge any wrapper against itself: two sessions that differ in one thing."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pytest_rlconform.core.compare import show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Violation
from pytest_rlconform.core.roles.wrapper import Wrapper, Wraps
from pytest_rlconform.core.wrapping.models import Event

from .wrapping import OTHER_SEED, SEED, Session, family, where


class Difference(NamedTuple):
    key: str
    got: Event
    twin: Event


def same(one: object, other: object) -> bool:
    first, second = np.asarray(one), np.asarray(other)
    both_float = first.dtype.kind == second.dtype.kind == "f"
    return np.array_equal(first, second, equal_nan=both_float)


def differences(events: Sequence[Event], twins: Sequence[Event]) -> Iterator[Difference]:
    for got, twin in zip(events, twins, strict=False):
        ours, theirs = got.columns, twin.columns
        for key in ours | theirs:
            if not same(ours.get(key), theirs.get(key)):
                yield Difference(key, got, twin)


def differing_keys(events: Sequence[Event], twins: Sequence[Event]) -> set[str]:
    return {difference.key for difference in differences(events, twins)}


def by_chance(make: Maker[Wrapper], seed: int = OTHER_SEED) -> set[str]:
    """The outputs that vary between two runs, long enough for rare noise to show.

    With the usual seed, those are the ones whose noise no seed controls.
    """
    if make.has(Wraps.MODELLED):
        return set()
    return differing_keys(*(Session(make).start(one).run(200).seen for one in (SEED, seed)))


def blame(found: Sequence[Difference], excused: Container[str], kind: str, otherwise: str) -> None:
    """Raise the first difference that is not excused. `otherwise` describes the twin."""
    for key, got, twin in found:
        if key not in excused:
            raise Violation(
                f"{kind}:{family(key)}",
                f"{where(got)}: {key} is {show(got.columns.get(key))}, but "
                f"{show(twin.columns.get(key))} {otherwise}",
            )
