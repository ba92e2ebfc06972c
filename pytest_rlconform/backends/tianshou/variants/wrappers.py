"""The variants of the wrapper role, and what each declares."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.wrappers import FlattenObservation
from tianshou import env as envs

from ....core.actions import ACTION_SPACES, CHOICES, HIGH, LOW
from ....core.backend import Variant
from ....core.roles.wrapper import Wraps
from ....core.traits import Trait
from ....core.wrapping.layers import Layer, depth
from ....core.wrapping.models import Acts, EndsAsTerminated, converts
from ....core.wrapping.scenes import DICT, IMAGE, MATRIX
from ....core.wrapping.statistics import NormalizesObservations
from ...features import built
from ...gym_wrapped import EnvAdapter
from ..wrapper import WrapperAdapter


def _normalize(**options: Any) -> Layer:
    model = NormalizesObservations(
        prior=0,
        deviation=lambda variance: np.sqrt(variance + 2**-23),
        clip=options.get("clip_max", 10),
    )
    return Layer(
        partial(built, envs.VectorEnvNormObs, **options),
        [model],
        traits={Wraps.FREEZES, Wraps.RELOADS},
    )


def _mesh(points: Any) -> Layer:
    return Layer(
        partial(envs.ContinuousToDiscrete, action_per_dim=points),
        [Acts(lambda action: LOW + action * (HIGH - LOW) / (np.array(points) - 1))],
        action=ACTION_SPACES["box-2"],
    )


_AROUND = {
    "base": Layer(envs.VectorEnvWrapper, [], DICT),
    "normalize": _normalize(),
    "normalize-clipped": _normalize(clip_max=1.1).on(MATRIX),
    "normalize-bytes": _normalize().on(IMAGE),
}
_JOINT = Layer(
    envs.MultiDiscreteToDiscrete,
    [Acts(lambda action: np.unravel_index(action, [CHOICES] * 3))],
    action=ACTION_SPACES["multi-discrete"],
)
_ALONE = {
    "mesh": _mesh(5),
    "mesh-uneven": _mesh([3, 6]),
    "joint-action": _JOINT,
    "mesh+joint-action": _mesh([3, 6]).within(
        replace(_JOINT, models=[Acts(lambda action: np.array(divmod(action, 6)))])
    ),
    "truncated-as-terminated": Layer(envs.TruncatedAsTerminated, [EndsAsTerminated()]),
}


def _around(name: str, layer: Layer, traits: set[Enum]) -> Variant:
    traits = traits | {Wraps.PARTIAL_RESET, Trait.PARTIAL_STEP}
    return layer.variant(f"vector-{name}", partial(WrapperAdapter, batch=layer.wrap), traits, 3)


def adopt(cls: type, layer: Layer) -> Iterator[Variant]:
    if issubclass(cls, envs.VectorEnvWrapper):
        yield _around("own", layer.taking("venv"), {Trait.TYPICAL})
    elif issubclass(cls, Wrapper):
        build = partial(EnvAdapter, layer.taking("env").wrap)
        yield layer.variant("env-own", build, {Trait.TYPICAL}, 1)


def variants() -> Iterator[Variant]:
    for name, layer in _AROUND.items():
        yield _around(name, layer, depth(typical=name in ("base", "normalize")))
    for name, layer in _ALONE.items():
        yield layer.variant(f"env-{name}", partial(EnvAdapter, layer.wrap), set(), 1)
    # A vector env must declare the space of the outermost wrapper of its sub-envs.
    flatten = Layer(FlattenObservation, [converts(np.ravel)], MATRIX)
    for name, own, env_class in [
        ("dummy", set(), envs.DummyVectorEnv),
        ("subproc", {Trait.PROCESSES}, envs.SubprocVectorEnv),
        ("shmem", {Trait.PROCESSES, Trait.THOROUGH}, envs.ShmemVectorEnv),
    ]:
        build = partial(WrapperAdapter, each=flatten.wrap, env_class=env_class)
        yield flatten.variant(f"each-flatten-{name}", build, own, 2)
