"""The one strict comparator: keys, shapes, dtypes and values."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .outcomes import Violation, require
from .picture import Cell, pictured
from .rows import Rows, as_array


def show(value: Any) -> str:
    text = repr(as_array(value).tolist())
    return text if len(text) <= 80 else text[:77] + "..."


def assert_same_layout(
    got: Mapping[str, Any], expected: Mapping[str, Any], where: str, *, dtypes: bool = True
) -> None:
    if missing := sorted(expected.keys() - got.keys()):
        raise Violation("missing-key", f"{where}: {missing[0]} is missing; got keys {sorted(got)}")
    if extra := sorted(got.keys() - expected.keys()):
        raise Violation("extra-key", f"{where}: {extra[0]} should not be there")
    for key in expected:
        actual, wanted = as_array(got[key]), as_array(expected[key])
        if actual.shape != wanted.shape:
            message = f"{where}: {key} has shape {actual.shape}, expected {wanted.shape}"
            raise Violation("wrong-shape", message)
        if dtypes and actual.dtype != wanted.dtype:
            message = f"{where}: {key} has dtype {actual.dtype}, expected {wanted.dtype}"
            raise Violation("wrong-dtype", message)


def assert_same_leaves(
    got: Mapping[str, Any], expected: Mapping[str, Any], where: str, *, dtypes: bool = True
) -> None:
    assert_same_layout(got, expected, where, dtypes=dtypes)
    for key, wanted in expected.items():
        if not np.array_equal(got[key], wanted):
            message = f"{where}: {key} is {show(got[key])}, expected {show(wanted)}"
            raise Violation("wrong-value", message)


def same_values(got: Rows, expected: Rows) -> bool:
    return got.columns.keys() == expected.columns.keys() and all(
        np.array_equal(got[key], column) for key, column in expected.columns.items()
    )


def _cell(position: tuple[int, ...], got: Mapping[str, Any], expected: Mapping[str, Any]) -> Cell:
    wrong = [key for key in expected if not np.array_equal(got[key], expected[key])]
    lane = f"lane {', '.join(map(str, position[:-1]))}" if position[1:] else "rows"
    return Cell(lane, "·" if not wrong else "row" if wrong[1:] else wrong[0], bool(wrong))


def assert_same_rows(got: Rows, expected: Rows, where: str = "rows") -> None:
    """Raise a `Violation` that names the first row and key that differ."""
    require(
        got.shape == expected.shape,
        "wrong-shape",
        f"{where}: the batch has shape {got.shape}, expected {expected.shape}",
    )
    assert_same_layout(got.columns, expected.columns, where)
    if not same_values(got, expected):
        rows = list(zip(np.ndindex(got.shape), got.each(), expected.each(), strict=True))
        with pictured(lambda: (_cell(*row) for row in rows)):
            for position, actual, wanted in rows:
                assert_same_leaves(actual, wanted, f"{where}, row {list(position)}")
