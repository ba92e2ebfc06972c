"""What an audit raises."""

from typing import Any

import numpy as np

from ..core.outcomes import Violation
from ..core.rows import Array
from ..core.stamp import Stamp
from .table import Table


class Mistake(Violation):
    """An `AssertionError`. `signature` names the mistake, and `row` is the first that shows it."""

    row: tuple[int, ...] = ()
    count = 0


def told(stamps: Any, row: int) -> str:
    return str(Stamp(*(int(field[row]) for field in stamps)))


def first(bad: Array) -> int:
    return int(np.argmax(bad))


def mistake(table: Table, bad: Array, signature: str, name: str, seen: str, fix: str) -> Mistake:
    """`seen` is about the first of the rows that are `bad`."""
    place, count = table.place(first(bad)), int(bad.sum())
    row = str(place[0] if len(place) == 1 else list(place))
    lines = [f"{name}: first in row {row}, and in {count} of {table.size} rows in all."]
    found = Mistake(signature, "\n".join([*lines, f"  seen  {seen}", f"  fix   {fix}"]))
    found.row, found.count = place, count
    return found
