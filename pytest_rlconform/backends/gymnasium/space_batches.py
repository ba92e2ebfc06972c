"""Gymnasium's functions on the samples of spaces, in the container role."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import utils

from ...core.roles.container import Space
from ...core.rows import Leaves, flatten, nest
from ..features import offered
from .container import Converted
from .native_spaces import native_sample, native_space, space_holding


def _in_space(batched: Any, batch: Any) -> Converted:
    return Converted(lambda: list(utils.iterate(batched, batch)), lambda: batch in batched)


def alike(declared: list[Any]) -> Any:
    return utils.batch_space(declared[0], len(declared))


def differing(declared: list[Any]) -> Any:
    return offered(utils, "batch_differing_spaces")(declared)


def concatenated(batched: Any, space: Any, samples: list[Any]) -> Converted:
    empty: Any = utils.create_empty_array(space, len(samples))
    return _in_space(batched, utils.concatenate(space, samples, empty))


def shared(batched: Any, space: Any, samples: list[Any]) -> Converted:
    count = len(samples)
    memory = utils.create_shared_memory(space, count)
    # Each slot has held another sample, and is written between its neighbours.
    for position, sample in [*enumerate(samples[::-1]), *reversed(list(enumerate(samples)))]:
        utils.write_to_shared_memory(space, position, sample, memory)
    return _in_space(batched, utils.read_from_shared_memory(space, memory, count))


def flattened(batched: Any, space: Any, samples: list[Any]) -> Converted:
    flat = [spaces.flatten(space, sample) for sample in samples]
    return Converted(
        lambda: [spaces.unflatten(space, sample) for sample in flat],
        lambda: all(sample in spaces.flatten_space(space) for sample in flat),
    )


@dataclass
class Sampler:
    declared: list[Any]
    batch_spaces: Callable[[list[Any]], Any]

    @cached_property
    def space(self) -> Any:
        return self.batch_spaces(self.declared)

    def own(self) -> list[Leaves]:
        return [flatten(space.sample()) for space in self.declared]

    def batched(self) -> list[Leaves]:
        return _in_space(self.space, self.space.sample()).members()


@dataclass
class SpaceAdapter:
    batch_spaces: Callable[[list[Any]], Any]
    convert: Callable[[Any, Any, list[Any]], Converted]  # takes the batch's space and a member's

    def stack(self, members: Sequence[Leaves]) -> Converted:
        samples = [nest({key: np.asarray(v) for key, v in member.items()}) for member in members]
        natives = [space_holding(sample) for sample in samples]
        return self.convert(self.batch_spaces(natives), natives[0], samples)

    def batch(self, declared: Sequence[Space], samples: Sequence[Any]) -> Converted:
        natives = [native_space(space) for space in declared]
        given = list(map(native_sample, declared, samples))
        return self.convert(self.batch_spaces(natives), natives[0], given)

    def sampler(self, declared: Sequence[Space], seed: int) -> Sampler:
        natives = [native_space(space) for space in declared]
        for own, space in enumerate(natives, seed):
            space.seed(own)
        return Sampler(natives, self.batch_spaces)
