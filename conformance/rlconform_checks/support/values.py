"""Values whose type a container may get wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_rlconform.core.rows import Array

# Two values of each kind that an info may hold.
INFO_VALUES: dict[str, Sequence[Any]] = {
    "integers": [4, -7],
    "floats": [0.1, -2.5],
    "flags": [True, False],
    "numpy-flags": [np.True_, np.False_],
    "numpy-scalars": [np.float32(0.1), np.float32(3)],
    "zeros": [0, 0.0],
    "matrices": [np.eye(2, dtype=np.int8), np.full((2, 2), -3, np.int8)],
    "row-length-vectors": [np.arange(1.0, 4), np.arange(5.0, 8)],
    "text": ["up", "sideways"],
}


# A narrow value, and one that its type cannot hold.
MIXTURES: dict[str, tuple[Any, Any]] = {
    "arrays": (np.array([3, 4]), np.array([0.75, -2.5])),
    "flag-and-float": (True, 0.75),
    "byte-and-integer": (np.uint8(3), np.int64(-300)),
    "single-and-double": (np.float32(0.5), np.float64(0.1)),
}


FAMILIES = {
    "integers": ["bool", "int8", "uint8", "int16", "int32", "int64"],
    "floats": ["float32", "float64"],
    "half": ["float16"],
    "unsigned": ["uint16", "uint32", "uint64"],
}


def extremes(dtype: str, at: int) -> Array:
    """Three values, so that keys packed side by side are not aligned by luck."""
    if dtype == "bool":
        return np.array([place != at for place in range(3)])
    if dtype.startswith("float"):
        limits = np.finfo(dtype)
        return np.array([limits.min, limits.tiny, 1 + (at + 1) * limits.eps], dtype)
    return np.array([np.iinfo(dtype).min, np.iinfo(dtype).max - at, at + 1], dtype)
