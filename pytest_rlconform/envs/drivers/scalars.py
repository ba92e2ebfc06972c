"""Rewards, end flags and infos, as Gymnasium and PettingZoo both define them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..columns import Column
from ..faults import Fault
from ..frozen import is_sequence
from .spaces import judge_space


def _are_lists(column: Column, space: Any) -> bool:
    """Of the right length, which `Box.contains` takes."""
    return all(is_sequence(value) and (len(value[1]),) == space.shape for value in column.values)


def judge_rewards(
    column: Column,
    shapes: tuple[tuple[int, ...], ...] = ((),),
    *,
    space: Any = None,
    code: str = "",
) -> Iterator[Fault]:
    if space is not None:
        for fault in judge_space(column, space, code, rules=("ENV-4", "ENV-4")):
            # No library stores rewards by this space, so only its shape is relied on.
            fault.soft |= fault.kind.endswith(("-bound", "-dtype")) or _are_lists(column, space)
            yield fault
        return
    column = column.checked_by(
        f"np.shape({column.code}) in {shapes} and np.asarray({column.code}).dtype.kind in 'iuf'"
    )
    for kind, alike, data in column.layouts():
        if data is None:
            number = kind in ("Fraction", "Decimal")
            yield alike.wrong_type("ENV-4", "a float" if () in shapes else "an array", soft=number)
        elif data.shape[1:] not in shapes:
            wanted = "one number" if () in shapes else f"of shape {shapes[0]}"
            yield alike.fault(
                "ENV-4", "wrong-shape", f"has shape {data.shape[1:]}, and is not {wanted}"
            )
        else:
            if data.dtype == bool:
                yield alike.wrong_type("ENV-4", "a float", soft=True)
            elif data.ndim == 1 and type(alike.values[0]) is tuple:
                scalar = alike.checked_by(f"np.isscalar({column.code})")
                yield scalar.wrong_type("ENV-4", "a float", soft=True)
            yield from alike.judge_range("ENV-4", data, None, None)


def judge_flags(column: Column, shape: tuple[int, ...] = ()) -> Iterator[Fault]:
    if not shape and column.types <= {bool, np.bool_}:
        return
    code = column.code
    for _, alike, data in column.layouts():
        if data is None or data.dtype != bool or data.shape[1:] != shape:
            check = f"np.asarray({code}).dtype == bool and np.shape({code}) == {shape}"
            wanted = f"a boolean array of shape {shape}" if shape else "a bool"
            yield alike.checked_by(check).wrong_type("ENV-6", wanted)
        elif not shape and type(alike.values[0]) is tuple:
            yield alike.checked_by(f"np.isscalar({code})").wrong_type("ENV-6", "a bool", soft=True)


def judge_infos(column: Column) -> Iterator[Fault]:
    if column.types - {dict}:
        wrong = column.where(lambda value: type(value) is not dict)
        yield wrong.checked_by(f"isinstance({column.code}, dict)").wrong_type("ENV-1", "a dict")
