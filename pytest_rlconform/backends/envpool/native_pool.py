"""EnvPool's two interfaces in the pool role."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.roles.native_pool import PoolPlan
from ...core.rows import Array, Leaves, Rows, flatten, prefixed
from .releases import require_reset_mask, seed_option


def _ids(envs: Sequence[int] | None) -> Array | None:
    return None if envs is None else np.array(envs, np.int32)


def _rows(columns: Leaves, info: Leaves) -> Rows:
    env = info.pop("env_id")
    info.pop("players.env_id")  # the same, with one player
    counted = {"elapsed": info.pop("elapsed_step")} if "elapsed_step" in info else {}
    return Rows(columns | counted | {"env": env} | prefixed(info, "info"), env.shape)


class GymnasiumPool:
    """`make` is `envpool.make` with its task and options bound."""

    interface = "gymnasium"

    def __init__(self, make: Callable[..., Any], plan: PoolPlan, *, at_once: int | None = None):
        options = seed_option(plan.seed) | ({"max_episode_steps": plan.limit} if plan.limit else {})
        batch_size = min(plan.size, at_once or plan.size)
        self.pool = make(
            env_type=self.interface, num_envs=plan.size, batch_size=batch_size, **options
        )

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        space = self.pool.action_space
        if hasattr(space, "n"):
            return np.array(space.start), np.array(space.start + space.n - 1)
        return space.low, space.high

    def translated(self, result: Any) -> Rows:
        observation, *signals, info = result
        columns = dict(zip(["reward", "terminated", "truncated"], signals, strict=False))
        return _rows(flatten(observation, "observation") | columns, flatten(info))

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        return self.translated(self.pool.reset(_ids(envs)))

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Rows:
        return self.translated(self.pool.step(action, _ids(envs)))

    def start(self, envs: Sequence[int] | None = None) -> None:
        self.pool.async_reset()

    def send(self, action: Array, envs: Sequence[int]) -> None:
        self.pool.send(action, _ids(envs))

    def receive(self) -> Rows:
        return self.translated(self.pool.recv())

    def close(self) -> None:
        self.pool.close()


class MaskedPool(GymnasiumPool):
    """Resets by Gymnasium's mask, and takes actions as a dict."""

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Rows:
        if envs is None:
            return super().reset()
        require_reset_mask(self.pool)
        mask = np.isin(self.pool.all_env_ids, envs)
        return self.translated(self.pool.reset(options={"reset_mask": mask}))

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        low, high = super().action_bounds
        dtype = self.pool.spec.action_array_spec["action"].dtype  # a dict's values are not cast
        return low.astype(dtype), high.astype(dtype)

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Rows:
        named = {} if envs is None else {"env_id": _ids(envs)}
        return self.translated(self.pool.step({"action": action} | named))


def _fields(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _fields(field) for name, field in value._asdict().items()}
    return value


class DmPool(GymnasiumPool):
    interface = "dm"

    @property
    def action_bounds(self) -> tuple[Array, Array]:
        spec = self.pool.action_spec()
        low, high = (np.full(spec.shape, b, spec.dtype) for b in (spec.minimum, spec.maximum))
        return low, high

    def translated(self, result: Any) -> Rows:
        fields = _fields(result.observation)
        # The interface mixes infos with the observation.
        info = {name: fields.pop(name) for name in ("env_id", "players", "lives") if name in fields}
        last, discount = result.last(), result.discount
        columns = {
            "reward": result.reward,
            "first": result.first(),
            "terminated": last & (discount == 0),
            "truncated": last & (discount != 0),
        }
        observation = flatten(fields["obs"] if list(fields) == ["obs"] else fields, "observation")
        return _rows(observation | columns, flatten(info) | {"discount": discount})
