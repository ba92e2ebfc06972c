"""The variants of the wrapper role, and what each declares."""

from collections.abc import Iterator, Set
from dataclasses import replace
from enum import Enum
from functools import partial
from itertools import permutations

from gymnasium import Wrapper

from ....core.backend import Refusal, Variant
from ....core.roles.wrapper import Wraps
from ....core.traits import Trait
from ....core.wrapping.layers import Layer, depth
from ..releases import DEFAULT_AUTORESET, Autoreset, PlainWrapper
from ..wrapper import SingleAdapter, VectorAdapter
from ..wrapper_releases import REFUSES_WITHOUT_WORDS, wrap
from .layers import single_only, twofold, vector_only

_OR_BARE = "|^$" * REFUSES_WITHOUT_WORDS
_NO_PARTIAL_RESET = Refusal(
    (ValueError, AssertionError),
    f"not support partial resets{_OR_BARE}",
    "the normaliser counts every row",
)
_WRONG_MODE = Refusal(
    (ValueError, AssertionError),
    f"autoreset_mode{_OR_BARE}",
    "vector observation wrappers take some autoreset modes only",
)
_OWN_CHOICE = Refusal(
    (ValueError, AssertionError, NotImplementedError),
    "(?i)auto.?reset|(next|same).step|partial reset|reset_mask",
    "a user's wrapper may serve some autoreset modes only",
)
_NO_TUPLES = Refusal(ValueError, "only usable with dict", "before 1.0, only dicts are filtered")
_MODES: dict[Autoreset | None, set[Enum]] = {
    "next-step": {Wraps.NEXT_STEP},
    "same-step": {Wraps.FINALS_APART},
    "caller": set(),
    None: {Wraps.FINALS_APART},  # the release's own: no other works both before 1.0 and after
}
_IN_DEFAULT_MODE = {"normalize-bytes", "scale-undiscounted", "statistics"}
_STATEFUL = {"statistics", "normalize", "scale-rewards", "stack", "limit"}
_TYPICAL = _STATEFUL | {"stack-zero", "delay", "max-and-skip", "time", "sticky", "rescale"}
_TYPICAL_VECTOR = _STATEFUL | {"vectorized-map", "info-list"}
_IN_EVERY_MODE = _TYPICAL_VECTOR | {"scale-undiscounted", "normalize-bytes", "map", "base"}


def _modes_for(name: str) -> list[Autoreset | None]:
    return [mode for mode in _MODES if mode or name in _IN_DEFAULT_MODE]


def _keeps_state(layer: Layer) -> bool:
    return any(model.trait is not Wraps.CONVERTS for model in layer.models or ())


def _alone(name: str, layer: Layer, traits: Set[Enum]) -> Variant:
    return layer.variant(f"env-{name}", partial(SingleAdapter, layer.wrap), traits, 1, [_NO_TUPLES])


def _inside(name: str, layer: Layer, mode: Autoreset | None, traits: Set[Enum]) -> Variant:
    build = partial(VectorAdapter, each=layer.wrap, autoreset=mode)
    layer = replace(layer, traits=set())  # the adapter reaches the outermost wrapper only
    return layer.variant(
        f"each-{name}-{mode or 'default'}", build, traits | _MODES[mode], 3, [_NO_TUPLES]
    )


def _around(name: str, layer: Layer, mode: Autoreset | None, traits: Set[Enum]) -> Variant:
    build = partial(VectorAdapter, batch=layer.wrap, autoreset=mode)
    traits = traits | _MODES[mode] | {Wraps.PARTIAL_RESET}
    # Those that apply a single env's wrapper to each row are documented to take every mode.
    may_choose = "normalize" in name or name in ("map", "own")
    refusals = [_WRONG_MODE] * (may_choose and mode in ("same-step", "caller"))
    refusals += [_NO_PARTIAL_RESET] * ("normalize" in name)
    return layer.variant(f"vector-{name}-{mode or 'default'}", build, traits, 3, refusals)


def _single_wrappers() -> Iterator[Variant]:
    layers = twofold(vector=False) | single_only()
    for name, layer in layers.items():
        yield _alone(name, layer, depth(typical=name in _TYPICAL))
        # A vector env adds nothing to a wrapper that keeps no state, but for the final observation.
        modes: list[Autoreset | None] = _modes_for(name) if _keeps_state(layer) else ["same-step"]
        for mode in modes:
            usual = mode is None or (name in _STATEFUL and mode != "caller")
            yield _inside(name, layer, mode, depth(usual=usual))
    for inner, outer in permutations(sorted(_STATEFUL), 2):
        usual = "limit" in (inner, outer) or {inner, outer} == {"normalize", "stack"}
        yield _alone(f"{inner}+{outer}", layers[inner].within(layers[outer]), depth(usual=usual))
    # It resets as the release's vector envs do. The trait stays, so that the checks are the same.
    layer = Layer(wrap("Autoreset"), [])
    build = partial(SingleAdapter, layer.wrap, autoreset=DEFAULT_AUTORESET)
    yield layer.variant("env-autoreset", build, {Trait.TYPICAL, Wraps.NEXT_STEP}, 1)


def _vector_wrappers() -> Iterator[Variant]:
    layers = twofold(vector=True) | vector_only()
    for name, layer in layers.items():
        for mode in _modes_for(name):
            typical = name in _TYPICAL_VECTOR and mode in ("next-step", "same-step")
            usual = mode == "next-step" or name in _IN_EVERY_MODE
            yield _around(name, layer, mode, depth(typical=typical, usual=usual))
    pairs = [
        *permutations(["statistics", "scale-rewards", "clip-reward"], 2),
        *permutations(["normalize", "vectorized-map-same-space"]),
        ("statistics", "info-list"),  # which its documentation wants outermost
    ]
    for inner, outer in pairs:
        for mode in ("next-step", "same-step"):
            layer = layers[inner].within(layers[outer])
            usual = "statistics" in (inner, outer) and "clip-reward" not in (inner, outer)
            yield _around(f"{inner}+{outer}", layer, mode, depth(usual=usual))


def variants() -> Iterator[Variant]:
    yield from _single_wrappers()
    yield from _vector_wrappers()


def adopt(cls: type, layer: Layer) -> Iterator[Variant]:
    if issubclass(cls, PlainWrapper):
        for mode in filter(None, _MODES):
            variant = _around("own", layer.taking("envs"), mode, {Trait.TYPICAL})
            yield replace(variant, refusals=[*variant.refusals, _OWN_CHOICE])
    elif issubclass(cls, Wrapper):
        yield _alone("own", layer.taking("env"), {Trait.TYPICAL})
        for mode in filter(None, _MODES):
            yield _inside("own", layer, mode, depth(usual=mode != "caller"))
