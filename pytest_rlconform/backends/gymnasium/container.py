"""Gymnasium's conversions between batched and per-env data, in the container role."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, utils

from ...core.outcomes import Unsupported
from ...core.roles.container import Space, Stack
from ...core.rows import Leaves, flatten, nest
from ..features import offered
from .native_spaces import native_sample, native_space, space_holding


@dataclass
class Converted:
    """A batch that can only be taken apart."""

    unbind: Callable[[], Sequence[Any]]
    admitted: Callable[[], bool] | None = None

    def members(self) -> list[Leaves]:
        return [flatten(member) for member in self.unbind()]

    def member(self, position: int) -> Leaves:
        return flatten(self.unbind()[position])

    def __getattr__(self, name: str) -> Any:
        if name in vars(Stack) and not name.startswith("_"):
            raise Unsupported(f"Gymnasium has no call for {name} on a batch")
        raise AttributeError(name)


class _Reporter(VectorEnv):
    """A vector env that only reports infos."""

    is_vector_env = True

    def __init__(self, infos: Sequence[Leaves], columns: Leaves) -> None:
        self.num_envs, self.closed = len(infos), True
        self.infos: dict[str, Any] = {}
        for env, info in enumerate(infos):
            self.infos = self._add_info(self.infos, nest(info), env)
        for path, column in columns.items():
            *groups, name = path.split(".")
            holder = self.infos
            for group in groups:
                holder = holder.setdefault(group, {})
            holder[name] = column

    def reset(self, **options: Any) -> Any:
        return None, self.infos

    def step(self, actions: Any) -> Any:
        return None, None, None, None, self.infos


def info_lister(env: Any) -> Any:
    if hasattr(gymnasium.wrappers, "VectorListInfo"):  # its name before 1.0
        return gymnasium.wrappers.VectorListInfo(env)
    return gymnasium.wrappers.vector.DictInfoToList(env)


@dataclass
class InfoAdapter:
    lister: Callable[[Any], Any]  # wraps a vector env

    def stack(self, members: Sequence[Leaves]) -> Converted:
        env = self.lister(_Reporter(members, {}))
        return Converted(lambda: env.step(None)[-1])

    def with_columns(self, members: Sequence[Leaves], columns: Leaves) -> Converted:
        if not hasattr(gymnasium.wrappers, "vector") and any("." in path for path in columns):
            raise Unsupported("before 1.0, a batch of infos has no nested columns")
        env = self.lister(_Reporter(members, columns))
        return Converted(lambda: env.reset()[-1])


def _in_space(batched: Any, batch: Any) -> Converted:
    return Converted(lambda: list(utils.iterate(batched, batch)), lambda: batch in batched)


def _concatenate(space: Any, samples: list[Any]) -> Any:
    empty: Any = utils.create_empty_array(space, len(samples))
    return utils.concatenate(space, samples, empty)


def concatenated(declared: list[Any], samples: list[Any]) -> Converted:
    batched = utils.batch_space(declared[0], len(samples))
    return _in_space(batched, _concatenate(declared[0], samples))


def differing(declared: list[Any], samples: list[Any]) -> Converted:
    batched = offered(utils, "batch_differing_spaces")(declared)
    return _in_space(batched, _concatenate(declared[0], samples))


def shared(declared: list[Any], samples: list[Any]) -> Converted:
    space, count = declared[0], len(samples)
    memory = utils.create_shared_memory(space, count)
    # Each slot has held another sample, and is written between its neighbours.
    for position, sample in [*enumerate(samples[::-1]), *reversed(list(enumerate(samples)))]:
        utils.write_to_shared_memory(space, position, sample, memory)
    batch = utils.read_from_shared_memory(space, memory, count)
    return _in_space(utils.batch_space(space, count), batch)


def flattened(declared: list[Any], samples: list[Any]) -> Converted:
    space = declared[0]
    flat = [spaces.flatten(space, sample) for sample in samples]
    return Converted(
        lambda: [spaces.unflatten(space, sample) for sample in flat],
        lambda: all(sample in spaces.flatten_space(space) for sample in flat),
    )


@dataclass
class SpaceAdapter:
    convert: Callable[[list[Any], list[Any]], Converted]  # takes spaces, and a sample of each

    def stack(self, members: Sequence[Leaves]) -> Converted:
        samples = [nest({key: np.asarray(v) for key, v in member.items()}) for member in members]
        return self.convert([space_holding(sample) for sample in samples], samples)

    def batch(self, declared: Sequence[Space], samples: Sequence[Any]) -> Converted:
        natives = [native_space(space) for space in declared]
        return self.convert(natives, list(map(native_sample, declared, samples)))
