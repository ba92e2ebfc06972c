"""The variants of the container role, and what each declares."""

from collections.abc import Iterator
from functools import partial

from gymnasium.error import CustomSpaceError

from ....core.backend import Refusal, Role, Variant
from ....core.roles.container import StackTrait
from ....core.traits import Trait
from .. import container
from ..container import InfoAdapter, SpaceAdapter

_CONVERTS = {Trait.TYPICAL, StackTrait.CONVERTS_ONLY}
_NOT_SHARABLE = Refusal(
    (TypeError, CustomSpaceError),
    "dynamic shape|Cannot create a shared memory",
    "shared memory needs a space of a fixed size",
)


def variants() -> Iterator[Variant]:
    traits = _CONVERTS | {Trait.SPARSE, StackTrait.OBJECTS, StackTrait.COLUMNS}
    yield Variant("info-list", Role.CONTAINER, partial(InfoAdapter, container.info_lister), traits)
    for name, convert, more in [
        ("concatenate", container.concatenated, ()),
        ("differing", container.differing, [StackTrait.DIFFERING_SPACES]),
        ("shared-memory", container.shared, ()),
        ("flatten", container.flattened, [StackTrait.LOOSE_BOUNDS]),
    ]:
        yield Variant(
            f"spaces-{name}",
            Role.CONTAINER,
            partial(SpaceAdapter, convert),
            {*_CONVERTS, StackTrait.SPACES, *more},
            refusals=[_NOT_SHARABLE],
        )
