"""The variants of the pool role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial

from ....core.backend import Refusal, Role, Variant
from ....core.roles.native_pool import PoolTrait
from ....core.traits import Trait
from ..native_pool import PoolAdapter, entry_point

# Its sub-envs share one generator, so none can be replayed alone.
_TRAITS: set[Enum] = {
    PoolTrait.RESEEDS,
    PoolTrait.CARTPOLE,
    PoolTrait.RANDOM_STARTS,
    PoolTrait.STEADY,
}
_NOT_RESET = Refusal(AssertionError, "Call reset before", "a step needs a reset first")


def variants() -> Iterator[Variant]:
    kinds: list[tuple[str, dict[str, bool], Enum]] = [
        ("cartpole-vector", {}, Trait.TYPICAL),
        ("cartpole-vector-penalty", {"sutton_barto_reward": True}, PoolTrait.PENALTY),
    ]
    for name, options, trait in kinds:
        build = partial(PoolAdapter, partial(entry_point, "CartPole-v1", **options))
        yield Variant(name, Role.NATIVE_POOL, build, _TRAITS | {trait}, 5, [_NOT_RESET])
