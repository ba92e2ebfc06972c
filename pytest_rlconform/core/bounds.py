"""The least and the greatest value of each entry of a probe's spaces."""

import numpy as np

from .actions import CHOICES, HIGH, LOW
from .forms import LIMIT, PACKED_LIMIT, Leaf
from .rows import Array

Bounds = tuple[Array, Array]


def _filled(leaf: Leaf, low: float, high: float) -> Bounds:
    if leaf.kind == "multi-binary" or leaf.dtype == "bool":
        low, high = 0, 1
    elif leaf.extreme and np.dtype(leaf.dtype).kind == "f":
        low, high = -np.inf, np.inf
    elif leaf.extreme:
        low, high = np.iinfo(leaf.dtype).min, np.iinfo(leaf.dtype).max
    return np.full(leaf.shape, low, leaf.dtype), np.full(leaf.shape, high, leaf.dtype)


def action_bounds(leaf: Leaf) -> Bounds:
    if leaf.kind == "box":
        return _filled(leaf, LOW, HIGH)
    return _filled(leaf, leaf.start, leaf.start + CHOICES - 1)


def observation_bounds(leaf: Leaf, slack: int = 0) -> Bounds:
    """`slack` moves both bounds down, for sub-envs whose spaces differ."""
    count = PACKED_LIMIT if leaf.packed else 255 if leaf.dtype == "uint8" else LIMIT
    low = leaf.start - slack
    return _filled(leaf, low, low + count - (leaf.kind != "box"))
