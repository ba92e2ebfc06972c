"""Observations for wrappers: small values that fill declared bounds, in leaves of any shape.

No stamp survives a wrapper, so a scene holds none. The probe's journal says what was shown.
"""

import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from ..forms import Form, Leaf
from ..roles.wrapper import Bounds, Space
from ..rows import Array, Leaves
from ..stamp import Stamp

LEVELS = 128
_PRIME = 65_521
# Bounds that are alike and hold zero, that differ from element to element, or that exclude zero.
Spread = Literal["centred", "uneven", "offset"]


@cache
def _bounds(leaf: Leaf, spread: Spread) -> Bounds:
    ones = np.ones(leaf.shape, int)
    if leaf.kind == "multi-binary" or leaf.dtype == "bool":
        low, high = 0 * ones, ones
    elif leaf.dtype == "uint8":
        low, high = 0 * ones, 255 * ones
    elif np.dtype(leaf.dtype).kind != "f":
        low = ones * (100 if spread == "offset" else 0)
        high = low + LEVELS - 1
    elif spread == "offset":
        low, high = 8 * ones, 40 * ones
    else:
        high = 16 * (ones + (spread == "uneven") * 4 * np.arange(leaf.size).reshape(leaf.shape))
        low = -high
    return Bounds(np.asarray(low, leaf.dtype), np.asarray(high, leaf.dtype), np.dtype(leaf.dtype))


@cache
def _factors(leaf: Leaf, path: str) -> Any:
    positions = np.arange(leaf.size).reshape(leaf.shape)
    return (zlib.crc32(path.encode()) + 7_919 * positions) % (_PRIME - 1) + 1


def _value(leaf: Leaf, bounds: Bounds, levels: Any) -> Array | int:
    width = bounds.high.astype(float) - bounds.low
    if bounds.dtype.kind == "f":
        values = bounds.low + width * (levels + 0.5) / LEVELS
    else:
        values = bounds.low + (width + 1) * levels // LEVELS
    return int(values) if leaf.kind == "discrete" else np.asarray(values, leaf.dtype)


@dataclass(frozen=True)
class Scene(Form):
    spread: Spread = "centred"

    @property
    def space(self) -> Space:
        return {path: _bounds(leaf, self.spread) for path, leaf in self.leaves.items()}

    def encode(self, stamp: Stamp) -> Leaves:
        number = stamp.tag % (_PRIME - 1) + 1
        return {
            path: _value(leaf, bounds, _factors(leaf, path) * number % _PRIME % LEVELS)
            for (path, leaf), bounds in zip(self.leaves.items(), self.space.values(), strict=True)
        }

    def filled(self, level: int) -> Leaves:
        """Every element equally far between its bounds."""
        return {path: _value(self.leaves[path], at, level) for path, at in self.space.items()}


def bare(name: str, leaf: Leaf, spread: Spread = "centred") -> Scene:
    return Scene(name, {"": leaf}, spread=spread)


_PIXELS = Leaf(shape=(4, 5, 3), dtype="uint8")
VECTOR = bare("vector", Leaf())
MATRIX = bare("matrix", Leaf(shape=(2, 3), dtype="float64"))
IMAGE = bare("image", _PIXELS)
PLANES = bare("planes", Leaf(shape=(3, 4, 5), dtype="uint8"))  # an image with its channels first
INTEGERS = bare("integers", Leaf(shape=(3,), dtype="int32"))
DICT = Scene("dict", {"arm": Leaf(), "camera": _PIXELS, "map": MATRIX.leaves[""]})
TUPLE = Scene("tuple", {"0": Leaf(), "1": INTEGERS.leaves[""]}, positional="")
MIXED = Scene(
    "mixed",
    {
        "arm.angles": Leaf(),
        "arm.gear": Leaf("discrete", (), "int64"),
        "dials": Leaf("multi-discrete", (2,), "int64"),
        "lamps": Leaf("multi-binary", (5,), "int8"),
    },
    spread="offset",
)
