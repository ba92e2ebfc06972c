"""The variants of the container role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial

from tianshou.data import Batch

from ....core.backend import Role, Variant
from ....core.roles.container import StackTrait
from ....core.traits import Trait
from ..container import ROUTES, ContainerAdapter, as_tensor

_TRAITS: set[Enum] = {
    Trait.TYPICAL,
    Trait.SPARSE,
    Trait.FILLS_MISSING,
    StackTrait.OBJECTS,
    StackTrait.ASSIGN,
    StackTrait.SPLIT,
    StackTrait.GRID,
    *ROUTES,
}


def variants() -> Iterator[Variant]:
    yield Variant("batch", Role.CONTAINER, partial(ContainerAdapter, Batch), _TRAITS)
    of_tensors = partial(ContainerAdapter, Batch, as_tensor)
    yield Variant("batch-of-tensors", Role.CONTAINER, of_tensors, _TRAITS)
