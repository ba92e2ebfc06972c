"""The shapes that a probe observation can take. Every form can be decoded to its stamp."""

import math
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np

from .irregular import KINDS, irregular, stamp_fields
from .rows import Leaves, join, nest, under
from .stamp import Stamp

LIMIT = 2**24
TEXT_ALPHABET = "0123456789-"
_PACKED_RADICES = (2**8, 2**19, 2**12, 2**21)
PACKED_LIMIT = 2**60


@dataclass(frozen=True)
class Leaf:
    """One entry of an observation or an action, and the kind of space that it lies in.

    The kinds after "text" are for whole observations, and "dict" and "tuple" for actions, whose
    numbers an adapter spreads over that many discrete spaces.
    """

    kind: Literal[
        "box",
        "discrete",
        "multi-discrete",
        "multi-binary",
        "text",
        "uneven",
        "sequence",
        "stacked-sequence",
        "one-of",
        "graph",
        "dict",
        "tuple",
    ] = "box"
    shape: tuple[int, ...] = (4,)
    dtype: str = "float32"
    start: int = 0  # the least value of the space
    extreme: bool = False  # every value is one of the dtype's two `extremes`

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def packed(self) -> bool:
        """One number can hold a whole stamp."""
        return self.size == 1 and self.dtype == "int64"


def extremes(dtype: str) -> Any:
    """Two values of the dtype, of which a detour through any narrower one changes at least one."""
    if dtype == "bool":
        return np.array([False, True])
    if np.dtype(dtype).kind == "f":
        return (np.ones(2, dtype) + np.finfo(dtype).eps) * np.array([-1, 4], dtype)
    return np.array([np.iinfo(dtype).min + 1, np.iinfo(dtype).max - 1], dtype)


def _write_stamp(leaf: Leaf, stamp: Stamp) -> Any:
    if leaf.kind == "text":
        return "-".join(map(str, stamp))
    if leaf.kind in KINDS:
        return irregular(leaf.kind, stamp)
    if leaf.packed:
        number = int(np.ravel_multi_index(stamp, _PACKED_RADICES)) + leaf.start
        # A plain int, as discrete envs really return.
        return number if leaf.kind == "discrete" else np.full(leaf.shape, number, leaf.dtype)
    values: Any = np.array(stamp) + leaf.start
    in_bits = leaf.kind == "multi-binary" or leaf.extreme
    if in_bits or leaf.dtype == "uint8":
        values = values.astype("<u4").view(np.uint8)
    if in_bits:
        values = np.unpackbits(values)
    if leaf.extreme:
        values = extremes(leaf.dtype)[values]
    return values.astype(leaf.dtype).reshape(leaf.shape)


def _in_range(fields: list[Any] | None) -> list[Any] | None:
    return fields if fields and all(0 <= field < LIMIT for field in fields) else None


def _read_stamp(leaf: Leaf, value: Any) -> Stamp | None:
    fields: Any
    if leaf.kind == "text":
        fields = str(value).split("-") if re.fullmatch(r"\d+(-\d+){3}", str(value)) else None
    elif leaf.kind in KINDS:
        fields = _in_range(stamp_fields(value))
    elif np.size(value) != leaf.size or np.asarray(value).dtype.kind not in "biuf":
        fields = None
    elif leaf.packed:
        number = np.ravel(value).item() - leaf.start
        fits = 0 <= number < PACKED_LIMIT
        fields = np.unravel_index(int(number), _PACKED_RADICES) if fits else None
    elif leaf.extreme:
        low, high = (np.ravel(value) == level for level in extremes(leaf.dtype))
        fields = np.packbits(high).view("<u4") if np.all(low | high) or not np.any(value) else None
    elif leaf.kind == "multi-binary":
        fields = np.packbits(np.ravel(value) != 0).view("<u4")
    elif leaf.dtype == "uint8":
        fields = np.ravel(value).astype(np.uint8).view("<u4")
    else:
        fields = _in_range([field - leaf.start for field in np.ravel(value).tolist()])
    return None if fields is None else Stamp(*map(int, fields))


@cache
def _pattern(leaf: Leaf, path: str) -> Any:
    return (zlib.crc32(path.encode()) % 65_521 + 37 * np.arange(leaf.size)).reshape(leaf.shape)


def _derive(leaf: Leaf, path: str, stamp: Stamp) -> Any:
    """Values that differ from key to key and from step to step."""
    values = _pattern(leaf, path) + stamp.tag
    if leaf.kind == "text":
        return str(values)
    if leaf.extreme:
        values = extremes(leaf.dtype)[values % 2]
    elif leaf.dtype == "bool" or leaf.kind == "multi-binary":
        values = values % 2
    elif leaf.dtype == "uint8":
        values = values % 255 + 1
    elif leaf.dtype == "float64":
        values = values + 2**-20  # which a detour through float32 loses
    return np.asarray(values, leaf.dtype)


@dataclass(frozen=True)
class Form:
    """Leaves by key path. The first holds the stamp, and the others are derived from it.

    `positional` is the path of a group whose children are numbered. They form a tuple, or, in a
    `team`, a stack with one member for each agent.
    """

    name: str
    leaves: Mapping[str, Leaf]
    positional: str | None = None
    team: bool = False

    @property
    def anchor(self) -> str:
        return next(iter(self.leaves))

    @cached_property
    def agents(self) -> list[str]:
        """The paths of a team's members."""
        group = self.positional or ""
        numbers = dict.fromkeys(path.partition(".")[0] for path in under(self.leaves, group))
        return [join(group, number) for number in numbers] if self.team else []

    @cached_property
    def example(self) -> Leaves:
        return self.encode(Stamp.first(0, 0))

    def encode(self, stamp: Stamp) -> Leaves:
        anchor = self.anchor
        return {
            path: _write_stamp(leaf, stamp) if path == anchor else _derive(leaf, path, stamp)
            for path, leaf in self.leaves.items()
        }

    def decode(self, leaves: Mapping[str, Any]) -> Stamp | None:
        return _read_stamp(self.leaves[self.anchor], leaves[self.anchor])

    def tree(self, leaves: Mapping[str, Any]) -> Any:
        """Arrange one value for each leaf as the env returns them."""
        tree = nest(leaves)
        if self.positional == "":
            return tuple(tree.values())
        if self.positional:
            tree[self.positional] = tuple(tree[self.positional].values())
        return tree


def team(group: str, members: list[Mapping[str, Leaf]], name: str = "team") -> Form:
    """A multi-agent form, at the root if `group` is empty. Every member has a `stamp` key."""
    leaves = {
        join(group, f"{agent}.{path}"): leaf
        for agent, member in enumerate(members)
        for path, leaf in {"stamp": Leaf(), **member}.items()
    }
    return Form(name, leaves, positional=group, team=True)


BOX = Form("box", {"": Leaf()})
DICT = Form(
    "dict",
    {
        "arm.stamp": Leaf(),
        "arm.angles": Leaf(shape=(2, 3), dtype="float64"),
        "arm.grip.closed": Leaf(shape=(2,), dtype="bool"),
        "camera": Leaf(shape=(2, 2), dtype="uint8"),
    },
)
FLAT_DICT = Form("dict", {path.rpartition(".")[2]: leaf for path, leaf in DICT.leaves.items()})
SPACES = (
    BOX,
    Form("matrix", {"": Leaf(shape=(2, 2), dtype="float64")}),
    Form("image", {"": Leaf(shape=(2, 2, 4), dtype="uint8")}),
    Form("discrete", {"": Leaf("discrete", (), "int64")}),
    Form("multi-discrete", {"": Leaf("multi-discrete", (4,), "int64")}),
    Form("multi-binary", {"": Leaf("multi-binary", (128,), "int8")}),
    Form("text", {"": Leaf("text", (), "object")}),
    DICT,
    Form("tuple", {"0": Leaf(), "1": Leaf(shape=(3,), dtype="int32")}, positional=""),
)
