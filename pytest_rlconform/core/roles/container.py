"""A batch of nested data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Protocol

from ..rows import Array, Leaves

Index = int | slice | list[int] | Array


class StackTrait(Enum):
    """What a container variant says of itself, beside its `Trait`s and its `Route`s."""

    CONVERTS_ONLY = "batches members and gives them back, and has no operation on the batch"
    OBJECTS = "holds None as a value"
    ASSIGN = "overwrites the members at an index"
    SPLIT = "splits into parts of a given size"
    GRID = "stacks stacks, into a batch of two dimensions"
    TORCH_CALLS = "has torch's calls for shapes and indices, which act on the batch dimensions"
    KEY_EDITS = "renames and removes keys in place"
    HDF5_BYTES = "may give text back from an HDF5 file as its UTF-8 bytes"
    COLUMNS = "marks which members have a key, and also takes columns that have no such mark"
    SPACES = "batches the samples of a declared space"
    DIFFERING_SPACES = "lets each member's space have its own bounds"
    DRAWS = "draws random samples from a batched space"
    LOOSE_BOUNDS = "gives the batch a space that may also admit what no member's space does"


class Route(Enum):
    """A way to another stack with the same members. A variant lists its own among its traits."""

    DEEPCOPY = "deepcopy"
    CLONE = "clone"  # the library's own copy
    PLAIN = "plain"  # a copy in the library's basic class
    TENSORS = "tensors"  # a copy, from arrays to tensors and back; numbers only
    DICT = "dict"  # to nested dicts of columns, and back
    FLAT_KEYS = "flat-keys"  # to one level of keys, and back

    PICKLE = "pickle"
    TORCH_SAVE = "torch-save"
    STATE_DICT = "state-dict"  # loaded into a blank stack of the same layout
    FOLDER = "folder"  # a file for each key
    PACKED_FILE = "packed-file"  # one file that holds one block of memory
    HDF5 = "hdf5"

    PACKED = "packed"  # moved into one block of memory
    PACKED_BY_THREADS = "packed-by-threads"
    SHARED = "shared"  # moved into shared memory
    MAPPED = "mapped"  # moved into mapped files


@dataclass(frozen=True)
class Space:
    """A space, whose samples are nested dicts and tuples of arrays and strings.

    | Kind | Bounds | Sample |
    | box, discrete, multi-discrete, multi-binary | of each element | an array |
    | text | of the length | a string of lower-case letters |
    | dict, tuple | | one for each part |
    | one-of | | a part's position, and its sample |
    | sequence, stacked-sequence | of the length | a tuple, or batch, of its one part's |
    | graph | of the node count | nodes, edges and links; the last two are None with no edge |
    """

    kind: str
    low: Any = 0
    high: Any = 1  # included
    shape: tuple[int, ...] = ()
    dtype: str = "int64"
    parts: Mapping[str, Space] = field(default_factory=dict)


class Stack(Protocol):
    """A batch of members, each a set of leaves. Operations that return a stack leave this one."""

    def members(self) -> list[Leaves]:
        """The library's own unbinding. An entry that the library marks as absent is left out."""

    def get(self, key: str) -> list[Any]: ...

    def set(self, key: str, values: Array) -> None: ...

    def update(self, other: Any) -> None:
        """With a stack of the same class."""

    def select(self, keys: Sequence[str]) -> Stack: ...

    def exclude(self, keys: Sequence[str]) -> Stack: ...

    def member(self, position: int) -> Leaves: ...

    def take(self, index: slice | list[int] | Array) -> Stack: ...

    def concatenate(self, other: Any) -> Stack: ...

    def pad(self, count: int) -> Stack:
        """With `count` blank members at the end."""

    def densify(self) -> Stack: ...


class Container(Protocol):
    def stack(self, members: Sequence[Leaves]) -> Stack: ...


class FullStack(Stack, Protocol):
    """The further calls, each for the variants that have its trait."""

    def via(self, route: Route, folder: Path) -> FullStack:
        """The route's trait. The folder is empty, and lasts as long as the check."""

    def groups(self) -> list[str]:
        """Any route: the path of each group, empty or not. The leaf `{}` makes an empty one."""

    def unlock(self) -> None:
        """A route that moves the stack: allow the changes that it refuses since."""

    def assign(self, index: Index, source: Any) -> None:
        """ASSIGN: `self[index] = source[index]`. A grid takes a tuple, here and in `take`."""

    def split(self, size: int) -> Sequence[Stack]:
        """SPLIT: in order, with the remainder last."""

    def rows(self) -> Sequence[Stack]:
        """GRID: unbind the first of two dimensions."""

    def call(self, name: str, *arguments: Any) -> Any:
        """TORCH_CALLS: gives a stack, or a list where torch gives a tuple."""

    def rename(self, key: str, new: str) -> None:
        """KEY_EDITS."""

    def remove(self, key: str) -> None:
        """KEY_EDITS."""


class SpaceBatch(Stack, Protocol):
    def admitted(self) -> bool:
        """Whether the batch lies in the space that the library derives for it."""


class Sampler(Protocol):
    def own(self) -> list[Leaves]:
        """A draw from each member's own space."""

    def batched(self) -> list[Leaves]:
        """A draw from the batched space, which the first call derives from the members'."""


class FullContainer(Protocol):
    def stack(self, members: Sequence[Leaves]) -> FullStack: ...

    def grid(self, stacks: Sequence[Any], axis: int) -> FullStack:
        """GRID."""

    def pad_sequence(self, stacks: Sequence[Any]) -> FullStack:
        """TORCH_CALLS: a grid, whose shorter rows end in blank members."""

    def with_columns(self, members: Sequence[Leaves], columns: Leaves) -> Stack:
        """COLUMNS: the members' batch, and beside its keys these, with no mark of presence."""

    def batch(self, spaces: Sequence[Space], samples: Sequence[Any]) -> SpaceBatch:
        """SPACES: the spaces are one for each sample, and alike but for DIFFERING_SPACES."""

    def sampler(self, spaces: Sequence[Space], seed: int) -> Sampler:
        """DRAWS: space i is seeded with `seed + i`."""
