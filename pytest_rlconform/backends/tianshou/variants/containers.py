"""The variants of the container role, and what each declares."""

from collections.abc import Iterator

from ....core.backend import Role, Variant
from ....core.traits import Trait
from ..container import ContainerAdapter


def variants() -> Iterator[Variant]:
    yield Variant(
        "batch",
        Role.CONTAINER,
        ContainerAdapter,
        {Trait.TYPICAL, Trait.SPARSE, Trait.FILLS_MISSING},
    )
