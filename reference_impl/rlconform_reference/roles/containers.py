"""The container role."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from pytest_rlconform.core.backend import Role, Variant
from pytest_rlconform.core.roles.container import Route, StackTrait
from pytest_rlconform.core.rows import Leaves
from pytest_rlconform.core.traits import Trait

from ..lazy_stack import LazyStack
from . import Part

_TRAITS: set[Enum] = {
    Trait.TYPICAL,
    Trait.SPARSE,
    Trait.RAGGED,
    Trait.DEEP_UPDATE,
    StackTrait.OBJECTS,
    StackTrait.ASSIGN,
    StackTrait.SPLIT,
    Route.CLONE,
    Route.PICKLE,
    Route.FOLDER,
}


@dataclass
class StackRole:
    """Adds the calls that are the role's alone. The others are the stack's own."""

    stack: LazyStack

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "stack"), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return StackRole, (self.stack,)

    def take(self, index: Any) -> StackRole:
        return StackRole(self.stack.take(index))

    def via(self, route: Route, folder: Path) -> StackRole:
        if route is Route.FOLDER:
            self.stack.save(folder / "stack.npy")
            return StackRole(self.stack.load(folder / "stack.npy"))
        cloned = route is Route.CLONE
        return StackRole(self.stack.clone() if cloned else pickle.loads(pickle.dumps(self.stack)))

    def groups(self) -> list[str]:
        member = self.stack.member(0)
        above = {key[:at] for key in member for at, letter in enumerate(key) if letter == "."}
        return [*above, *(key for key, value in member.items() if isinstance(value, dict))]

    def unlock(self) -> None:
        """A lazy stack is never locked."""


@dataclass
class ContainerRole:
    stack_class: type[LazyStack]

    def stack(self, members: list[Leaves]) -> StackRole:
        return StackRole(self.stack_class(members))


def variants(part: Part) -> Iterator[Variant]:
    yield Variant("lazy-stack", Role.CONTAINER, partial(ContainerRole, part(LazyStack)), _TRAITS)
