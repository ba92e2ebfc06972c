"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from functools import partial

from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.envs import EnvTrait
from ....core.traits import Trait
from ..vector_env import AsyncEnvAdapter, build, by_make_vec_env

_COMMON = {
    *(Trait.FOLDS_FLAGS, Trait.FLAT_DICTS, EnvTrait.SEEDS, EnvTrait.CONSECUTIVE_SEEDS),
    *(EnvTrait.OPTIONS, EnvTrait.WATCHED, EnvTrait.CLOSES, EnvTrait.WRAPS),
}
# `make_vec_env` adds a `Monitor`, which has infos and attributes of its own.
_BARE = _COMMON | {Trait.TYPICAL, EnvTrait.INFOS, EnvTrait.ATTRIBUTES}
_FLAT = Refusal(NotImplementedError, "Nested observation spaces", "SB3 refuses nested spaces")
_NO_TEXT = Refusal(TypeError, "NoneType", "SB3's docs list its spaces, and text is not among them")
_DUMMY_LIMITS = {"NEST-4/*": _FLAT, "STEP-1/text*": _NO_TEXT}


def variants() -> Iterator[Variant]:
    for name, env_class, traits in [
        ("dummy", DummyVecEnv, _BARE),
        ("subproc", SubprocVecEnv, _BARE | {Trait.PROCESSES, EnvTrait.MISHAPS}),
        ("make-vec-env", by_make_vec_env, _COMMON),
        # Importing torch twice over takes too long for a default run.
        ("dummy-hash-seeds", DummyVecEnv, _BARE | {Trait.THOROUGH, EnvTrait.HASH_SEEDS}),
    ]:
        remote = Trait.PROCESSES in traits
        limits = {} if remote else _DUMMY_LIMITS
        build_one = partial(build, env_class)
        yield Variant(name, Role.VECTOR_ENV, build_one, traits, 2 if remote else 3, limits=limits)
        if name in ("dummy", "subproc"):
            yield Variant(
                f"async-{name}",
                Role.ASYNC_ENV,
                partial(AsyncEnvAdapter, env_class),
                {EnvTrait.WHOLE_BATCH} | (traits & {Trait.PROCESSES}),
                2,
            )
