"""The wrapper role."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from pytest_rlconform.core.actions import VECTOR, action_for
from pytest_rlconform.core.backend import Variant
from pytest_rlconform.core.roles.wrapper import Reply, Space, Wraps
from pytest_rlconform.core.rows import Array, Leaves, prefixed
from pytest_rlconform.core.traits import Trait
from pytest_rlconform.core.wrapping import models
from pytest_rlconform.core.wrapping.layers import Layer, Wrap, depth, unwrapped
from pytest_rlconform.core.wrapping.probe import WrappedProbe
from pytest_rlconform.core.wrapping.scenes import DICT
from pytest_rlconform.core.wrapping.statistics import NormalizesObservations

from .. import wrappers
from ..normalize import Normalize
from ..vector_env import VectorEnv
from . import Part


def _step_row(outcome: wrappers.Outcome) -> Leaves:
    row = {key: getattr(outcome, key) for key in ("reward", "terminated", "truncated")}
    if outcome.observation is None:
        return row | prefixed(outcome.first or {}, "next_observation")
    row |= outcome.info | prefixed(outcome.first or {}, "observation")
    return row | prefixed(outcome.observation, "next_observation")


class WrapperAdapter:
    def __init__(self, autoreset: Wrap, wrap: Wrap, probes: Sequence[WrappedProbe]) -> None:
        self.inner = wrappers.Outcomes(VectorEnv(probes), probes[0].form.space)
        self.env, self.action = wrap(autoreset(self.inner)), probes[0].action
        self.autoreset, self.everyone = self.env.autoreset, range(len(probes))

    def actions(self, count: int) -> Sequence[Any]:
        return [action_for(self.action, 7 * choice) for choice in range(count)]

    def spaces(self) -> Sequence[Space]:
        return [self.env.space]

    def wrapped_space(self) -> Space:
        return self.inner.space

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        if seed is not None:
            self.env.seed(seed)
        outcomes = self.env.reset(envs or self.everyone)
        return lambda: [prefixed(outcome.first, "observation") for outcome in outcomes]

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        outcomes = self.env.step(action, envs or self.everyone)
        return lambda: list(map(_step_row, outcomes))

    def freeze(self) -> None:
        self.env.frozen = True

    def reload(self) -> None:
        self.env = self.env.successor()

    def episodes(self) -> Sequence[tuple[float, int]]:
        return list(self.env.finished)

    def close(self) -> None:
        self.inner.env.close()


def _layers(part: Part) -> dict[str, Layer]:
    return {
        "statistics": Layer(
            part(wrappers.EpisodeStatistics), [models.Reports()], traits={Wraps.LOGS}
        ),
        "normalize": Layer(
            part(Normalize),
            [NormalizesObservations(shared=False)],
            traits={Wraps.FREEZES, Wraps.RELOADS},
        ),
        "stack": Layer(
            partial(part(wrappers.FrameStack), size=3), [models.combines(3, np.stack, "first")]
        ),
        "clip": Layer(
            partial(part(wrappers.ClipActions), limit=1.0),
            [models.Acts(lambda action: np.clip(action, -1, 1))],
            action=VECTOR,
        ),
        "limit": Layer(partial(part(wrappers.StepLimit), limit=4), [models.Limits(4)]),
    }


_MODES: dict[str, tuple[Any, set[Enum]]] = {
    "caller": (unwrapped, {Trait.PARTIAL_STEP}),
    "same-step": (wrappers.SameStepAutoreset, {Wraps.FINALS_APART}),
    "next-step": (wrappers.NextStepAutoreset, {Wraps.NEXT_STEP}),
}


def _variant(part: Part, name: str, layer: Layer, mode: str, *, typical: bool = False) -> Variant:
    autoreset, traits = _MODES[mode]
    build = partial(WrapperAdapter, part(autoreset), layer.wrap)
    traits = traits | depth(typical=typical) | {Wraps.PARTIAL_RESET}
    return layer.variant(f"{name}-{mode}", build, traits, 3)


def adopt(cls: type, layer: Layer) -> Iterator[Variant]:
    resets = issubclass(cls, wrappers.SameStepAutoreset | wrappers.NextStepAutoreset)
    if issubclass(cls, wrappers.Layer) and not resets:
        # A step limit belongs beneath any autoreset.
        for mode in ["caller"] if issubclass(cls, wrappers.StepLimit) else _MODES:
            yield _variant(lambda same: same, "own", layer.taking("inner"), mode, typical=True)


def variants(part: Part) -> Iterator[Variant]:
    variant = partial(_variant, part)
    layers = _layers(part)
    yield variant("limit", layers["limit"], "caller", typical=True)
    yield variant("clip", layers["clip"], "caller")
    yield variant("statistics", layers["statistics"], "next-step", typical=True)
    yield variant("statistics", layers["statistics"], "same-step")
    yield variant("normalize", layers["normalize"], "same-step")
    yield variant("stack", layers["stack"].on(DICT), "same-step", typical=True)
    for inner, outer in [("normalize", "stack"), ("stack", "normalize")]:
        yield variant(f"{inner}+{outer}", layers[inner].within(layers[outer]), "next-step")
    # As a user's own would be declared, with no word on what it does.
    three = layers["normalize"].within(layers["stack"]).within(layers["statistics"])
    unknown = replace(three, models=None, traits=set())
    yield variant("unknown", unknown, "same-step", typical=True)
