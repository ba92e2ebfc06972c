"""The variants of the wrapper role, and what each declares."""

from collections.abc import Iterator, Set
from enum import Enum
from functools import partial
from itertools import permutations
from typing import Any

from gymnasium import Wrapper
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnvWrapper, sync_envs_normalization

from ....core.backend import Variant
from ....core.roles.wrapper import Wraps
from ....core.traits import Trait
from ....core.wrapping.layers import Layer, depth
from ....core.wrapping.scenes import DICT, IMAGE
from ..wrapper import WrapperAdapter
from .layers import FLAT_DICT, env_wrappers, normalize, stack, vec_wrappers

_TYPICAL = {
    *("normalize", "normalize-dict", "stack", "stack-dict", "monitor", "transpose-dict"),
    *("extract", "check-nan", "sticky", "max-and-skip", "noop-reset", "fire-reset"),
}
_COLLECTED = {
    "normalize",
    "normalize-flat-dict",
    "normalize-integers",
    "normalize-options",
    "stack",
}


def _around(name: str, layer: Layer, traits: Set[Enum], **options: Any) -> Variant:
    build = partial(WrapperAdapter, batch=layer.wrap, **options)
    return layer.variant(f"vec-{name}", build, traits | {Trait.FOLDS_FLAGS, Wraps.FINALS_APART}, 3)


def _inside(name: str, layer: Layer, traits: Set[Enum]) -> Variant:
    build = partial(WrapperAdapter, each=layer.wrap)
    return layer.variant(f"each-{name}", build, traits | {Trait.FOLDS_FLAGS, Wraps.FINALS_APART}, 3)


def _synchronized(adapter: WrapperAdapter) -> Any:
    fresh = adapter.batch(adapter.inner)
    sync_envs_normalization(adapter.env, fresh)
    return fresh


def _pairs(layers: dict[str, Layer]) -> Iterator[Variant]:
    # Clipping has a fault of its own in what is stored, which would hide those of a pair.
    unclipped = normalize(clip_obs=1e6)
    layers = layers | {"normalize": unclipped}
    for inner, outer in permutations(["normalize", "stack", "monitor"], 2):
        collects = {Wraps.COLLECTS} if "normalize" in (inner, outer) else set()
        yield _around(f"{inner}+{outer}", layers[inner].within(layers[outer]), collects)
    extract = layers["extract"].on(FLAT_DICT)
    for name, inner_layer, outer_layer, collects in [
        ("transpose+stack", layers["transpose"], stack(0), set()),
        ("stack+transpose", stack(-1, "last", 1).on(IMAGE), layers["transpose"], set()),
        ("transpose+normalize", layers["transpose-dict"], unclipped, set()),
        ("extract+stack", extract, stack(-1), set()),
        ("stack+extract", stack(-1, "last").on(DICT), extract, set()),
        ("extract+normalize", extract, unclipped, {Wraps.COLLECTS}),
        ("normalize+extract", unclipped.on(FLAT_DICT), extract, {Wraps.COLLECTS}),
        ("stack+normalize-dict", stack(-1).on(FLAT_DICT), unclipped, {Wraps.COLLECTS}),
        ("normalize+stack-dict", unclipped.on(FLAT_DICT), stack(-1), {Wraps.COLLECTS}),
    ]:
        yield _around(name, inner_layer.within(outer_layer), collects)


def variants() -> Iterator[Variant]:
    layers = vec_wrappers()
    for name, layer in layers.items():
        collects = {Wraps.COLLECTS} if name in _COLLECTED else set()
        yield _around(name, layer, depth(typical=name in _TYPICAL) | collects)
    yield _around("normalize-synchronized", layers["normalize"], set(), renew=_synchronized)
    for name in ("normalize-dict", "stack-dict", "monitor"):
        remote = {Trait.PROCESSES, Trait.THOROUGH}
        yield _around(f"{name}-subproc", layers[name], remote, env_class=SubprocVecEnv)
    yield from _pairs(layers)
    inner = env_wrappers()
    for first, second in permutations(["limit", "monitor"]):
        inner[f"{first}+{second}"] = inner[first].within(inner[second])
    for name, layer in inner.items():
        yield _inside(name, layer, depth(typical=name in _TYPICAL))


def adopt(cls: type, layer: Layer) -> Iterator[Variant]:
    if issubclass(cls, VecEnvWrapper):
        yield _around("own", layer.taking("venv"), {Trait.TYPICAL})
        remote = {Trait.PROCESSES, Trait.THOROUGH}
        yield _around("own-subproc", layer, remote, env_class=SubprocVecEnv)
    elif issubclass(cls, Wrapper):
        yield _inside("own", layer.taking("env"), {Trait.TYPICAL})
