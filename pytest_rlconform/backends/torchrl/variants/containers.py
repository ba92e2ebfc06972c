"""The variants of the container role, and what each declares."""

from collections.abc import Iterator
from functools import partial

from ....core.backend import Role, Variant
from ....core.traits import Trait
from ..container import ContainerAdapter


def variants() -> Iterator[Variant]:
    traits = {Trait.TYPICAL, Trait.DEEP_UPDATE}
    yield Variant("dense-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=False), traits)
    traits = traits | {Trait.SPARSE, Trait.RAGGED}
    yield Variant("lazy-stack", Role.CONTAINER, partial(ContainerAdapter, lazy=True), traits)
