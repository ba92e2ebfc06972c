"""The container role."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pytest_rlconform.core.backend import Role, Variant
from pytest_rlconform.core.rows import Leaves
from pytest_rlconform.core.traits import Trait

from ..lazy_stack import LazyStack
from . import Part

_STACK_TRAITS = {Trait.TYPICAL, Trait.SPARSE, Trait.RAGGED, Trait.DEEP_UPDATE}


@dataclass
class ContainerRole:
    stack_class: type[LazyStack]

    def stack(self, members: list[Leaves]) -> LazyStack:
        return self.stack_class(members)


def variants(part: Part) -> Iterator[Variant]:
    yield Variant(
        "lazy-stack", Role.CONTAINER, partial(ContainerRole, part(LazyStack)), _STACK_TRAITS
    )
