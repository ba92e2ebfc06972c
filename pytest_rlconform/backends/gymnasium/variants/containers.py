"""The variants of the container role, and what each declares."""

from collections.abc import Iterator
from functools import partial

from gymnasium.error import CustomSpaceError

from ....core.backend import Refusal, Role, Variant
from ....core.roles.container import StackTrait
from ....core.traits import Trait
from ..container import InfoAdapter, info_lister
from ..space_batches import SpaceAdapter, alike, concatenated, differing, flattened, shared

_CONVERTS = {Trait.TYPICAL, StackTrait.CONVERTS_ONLY}
_NOT_SHARABLE = Refusal(
    (TypeError, CustomSpaceError),
    "dynamic shape|Cannot create a shared memory",
    "shared memory needs a space of a fixed size",
)


def variants() -> Iterator[Variant]:
    traits = _CONVERTS | {Trait.SPARSE, StackTrait.OBJECTS, StackTrait.COLUMNS}
    yield Variant("info-list", Role.CONTAINER, partial(InfoAdapter, info_lister), traits)
    for name, batch_spaces, convert, more in [
        ("concatenate", alike, concatenated, [StackTrait.DRAWS]),
        ("differing", differing, concatenated, [StackTrait.DRAWS, StackTrait.DIFFERING_SPACES]),
        ("shared-memory", alike, shared, []),
        ("flatten", alike, flattened, [StackTrait.LOOSE_BOUNDS]),
    ]:
        yield Variant(
            f"spaces-{name}",
            Role.CONTAINER,
            partial(SpaceAdapter, batch_spaces, convert),
            {*_CONVERTS, StackTrait.SPACES, *more},
            refusals=[_NOT_SHARABLE],
        )
