"""A picture of a stream for the reports: a lane for each sub-env, with the wrong cells marked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .outcomes import Violation
from .stamp import Stamp

_LANES, _BEFORE, _WIDTH = 12, 10, 24


class Cell(NamedTuple):
    lane: str
    label: str
    wrong: bool = False


def holding(stamp: Stamp | None, lane: int | None = None) -> str:
    """What a cell holds: "e2 s5" is episode 2, step 5."""
    if stamp is None or not stamp.digest:
        return "?" if stamp is None else "zeros"
    return f"env {stamp.env} " * (lane not in (None, stamp.env)) + f"e{stamp.episode} s{stamp.step}"


def draw(cells: Iterable[Cell]) -> list[dict[str, Any]]:
    """Each lane's cells come in order. Of a long stream, the part around the first wrong cell."""
    lanes = defaultdict(list)
    for cell in cells:
        lanes[cell.lane].append(cell)
    wrong = {name: [i for i, cell in enumerate(lane) if cell.wrong] for name, lane in lanes.items()}
    first = max(0, min((places[0] for places in wrong.values() if places), default=0) - _BEFORE)
    kept = sorted(lanes, key=lambda name: not wrong[name])[:_LANES]
    return [
        {
            "name": name,
            "first": first,
            "cells": [cell.label for cell in lanes[name][first : first + _WIDTH]],
            "wrong": [place for place in wrong[name] if place < first + _WIDTH],
        }
        for name in sorted(kept, key=lambda name: (len(name), name))
    ]


@contextmanager
def pictured(cells: Callable[[], Iterable[Cell]]) -> Iterator[None]:
    """The cells are worked out only if there is a violation to show."""
    try:
        yield
    except Violation as violation:
        violation.picture = violation.picture or draw(cells())
        raise
