"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from functools import partial

from gymnasium.vector import SyncVectorEnv

from ....core.backend import Role, Variant
from ..vector_env import build


def variants() -> Iterator[Variant]:
    for mode in ("next-step", "same-step", "caller"):
        yield Variant(f"sync-{mode}", Role.VECTOR_ENV, partial(build, SyncVectorEnv, mode), size=3)
