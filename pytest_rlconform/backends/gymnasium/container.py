"""Gymnasium's conversion between batched and per-env infos, in the container role."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium.vector import VectorEnv

from ...core.outcomes import Unsupported
from ...core.roles.container import Stack
from ...core.rows import Leaves, flatten, nest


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
