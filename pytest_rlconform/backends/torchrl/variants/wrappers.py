"""The variants of the wrapper role, and what each declares."""

from collections.abc import Iterator, Set
from dataclasses import replace
from enum import Enum
from functools import partial
from itertools import permutations
from typing import Any

from torchrl.envs import Transform

from ....core.backend import Variant
from ....core.roles.wrapper import Wraps
from ....core.traits import Trait
from ....core.wrapping.layers import Layer, depth
from .. import envs
from ..wrapped_probe import Group, SceneEnv, gym_vector
from ..wrapper import WrapperAdapter, transformed
from .layers import limit, single_only, stateful, stateless

_GROUPS = {
    "group": {"agent": Group()},
    "groups": {"red": Group((3,)), "blue": Group((2,), ("done", "terminated"))},
}
_TYPICAL_ALONE = {"cat", "frame-skip", "vec-norm-v2-bytes"}


def _alone(name: str, layer: Layer, traits: Set[Enum], **options: Any) -> Variant:
    build = partial(WrapperAdapter, batch=layer.wrap, host=envs.bare, **options)
    return layer.variant(f"env-{name}", build, traits, 1)


def _around(name: str, layer: Layer, traits: Set[Enum], **options: Any) -> Variant:
    build = partial(WrapperAdapter, batch=layer.wrap, **options)
    return layer.variant(f"batch-{name}", build, traits | {Wraps.PARTIAL_RESET}, 2)


def _inside(name: str, layer: Layer, traits: Set[Enum], **options: Any) -> Variant:
    build = partial(WrapperAdapter, each=layer.wrap, **options)
    layer = replace(layer, traits=set())  # the adapter reaches the outermost transform only
    return layer.variant(f"each-{name}", build, traits | {Wraps.PARTIAL_RESET}, 2)


def variants() -> Iterator[Variant]:
    layers, rare = stateful(), depth(usual=False)
    for name, layer in (layers | single_only() | stateless()).items():
        yield _alone(name, layer, depth(typical=name in _TYPICAL_ALONE))
    for name, layer in layers.items():
        partial_steps = {Trait.PARTIAL_STEP} if name in ("counters", "cat") else set()
        yield _around(name, layer, partial_steps)
    for name in ("counters", "limit", "cat"):
        layer, remote = layers[name], rare | {Trait.PROCESSES}
        yield _inside(name, layer, {Trait.PARTIAL_STEP})
        yield _inside(f"{name}-parallel", layer, remote, host=envs.parallel)
        yield _around(f"{name}-parallel", layer, remote, host=envs.parallel)
        yield _around(f"{name}-same-step", layer, {Wraps.FINALS_APART}, autoreset="same-step")
    for name in ("counters", "cat"):
        build = partial(
            WrapperAdapter, batch=layers[name].wrap, host=gym_vector, autoreset="same-step"
        )
        yield layers[name].variant(
            f"gym-vector-{name}", build, {Wraps.FINALS_APART, Trait.TYPICAL}, 2
        )
    for name, groups in _GROUPS.items():
        leaf = partial(SceneEnv, groups=groups)
        yield _alone(f"limit-{name}", limit(), set(), leaf=leaf)
        yield _around(f"counters-{name}", layers["counters"], set(), leaf=leaf)
        yield _around(f"limit-{name}", limit(), set(), leaf=leaf)
    for inner, outer in permutations(["cat", "limit", "reward-sum", "vec-norm-v2"], 2):
        usual = {inner, outer} == {"cat", "vec-norm-v2"}
        yield _alone(f"{inner}+{outer}", layers[inner].within(layers[outer]), depth(usual=usual))


def adopt(cls: type, layer: Layer) -> Iterator[Variant]:
    if issubclass(cls, Transform):
        make: Any = layer.taking().wrap
        layer, remote = replace(layer, wrap=transformed(make)), {Trait.PROCESSES, Trait.THOROUGH}
        yield _alone("own", layer, {Trait.TYPICAL})
        yield _around("own", layer, {Trait.TYPICAL})
        yield _around("own-same-step", layer, {Wraps.FINALS_APART}, autoreset="same-step")
        yield _inside("own", layer, set())
        yield _inside("own-parallel", layer, remote, host=envs.parallel)
