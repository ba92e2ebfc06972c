"""The pool role."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import partial

from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.roles.native_pool import PoolPlan, PoolTrait
from pytest_rlconform.core.traits import Trait

from ..pool import Cart, OutOfOrderError, Pool
from . import Part

_TRAITS: set[Enum] = {
    PoolTrait.OWN_SEEDS,
    PoolTrait.SEED_LIST,
    PoolTrait.CARTPOLE,
    PoolTrait.RANDOM_STARTS,
    PoolTrait.STEADY,
}
_OUT_OF_ORDER = Refusal(OutOfOrderError, "", "each result is received once, before the next step")


def _build(part: Part, lives: int, plan: PoolPlan) -> Pool:
    pool: Pool = part(Pool)(plan.size, plan.seed, plan.limit or 500, lives, part(Cart))
    return pool


def variants(part: Part) -> Iterator[Variant]:
    in_step = {PoolTrait.BY_ID, PoolTrait.RESEEDS}
    at_own_pace = {PoolTrait.ASYNC, PoolTrait.IN_ORDER, PoolTrait.RESETS_IDLE}
    kinds: list[tuple[str, int, set[Enum]]] = [
        ("pool", 1, {Trait.TYPICAL, *in_step}),
        ("pool-async", 1, {Trait.TYPICAL, *at_own_pace}),
        ("pool-lives", 5, {PoolTrait.LIVES, *in_step}),
    ]
    for name, lives, traits in kinds:
        build = partial(_build, part, lives)
        yield Variant(name, Role.NATIVE_POOL, build, _TRAITS | traits, 4, [_OUT_OF_ORDER])
