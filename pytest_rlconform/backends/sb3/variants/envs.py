"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from functools import partial

from stable_baselines3.common.vec_env import DummyVecEnv

from ....core.backend import Role, Variant
from ....core.traits import Trait
from ..vector_env import build


def variants() -> Iterator[Variant]:
    yield Variant(
        "dummy",
        Role.VECTOR_ENV,
        partial(build, DummyVecEnv),
        {Trait.FOLDS_FLAGS, Trait.FLAT_DICTS},
        3,
    )
