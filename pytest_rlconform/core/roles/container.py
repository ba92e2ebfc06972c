"""A batch of nested data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from ..rows import Array, Leaves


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
