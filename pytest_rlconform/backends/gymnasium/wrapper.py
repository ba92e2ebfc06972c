"""Gymnasium's wrappers in the wrapper role: around one env, each sub-env, or a vector env."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array

from ...core.roles.wrapper import Bounds, Reply, Space
from ...core.rows import Array, Rows, flatten
from ...core.wrapping.layers import Wrap, unwrapped
from ...core.wrapping.probe import WrappedProbe
from ..features import offered
from ..gym_wrapped import EnvAdapter, described, sampled, step_row, wrapped_env
from .infos import info_of
from .releases import DEFAULT_AUTORESET, Autoreset, autoreset_option, mask_option


class _Statistics:
    """What the outermost wrapper keeps."""

    env: Any

    def freeze(self) -> None:
        offered(type(self.env), "update_running_mean")
        self.env.update_running_mean = False

    def episodes(self) -> Sequence[tuple[float, int]]:
        queues = (np.ravel(queue) for queue in (self.env.return_queue, self.env.length_queue))
        return list(zip(*queues, strict=False))


class SingleAdapter(EnvAdapter, _Statistics):
    pass


class VectorAdapter(_Statistics):
    """`each` wraps every sub-env, and `batch` the vector env."""

    def __init__(
        self,
        probes: Sequence[WrappedProbe],
        *,
        each: Wrap = unwrapped,
        batch: Wrap = unwrapped,
        autoreset: Autoreset | None = None,
        env_class: Callable[..., Any] = SyncVectorEnv,
    ) -> None:
        makers = [partial(wrapped_env, each, probe) for probe in probes]
        self.inner = env_class(makers, **autoreset_option(autoreset))
        self.env, self.size = batch(self.inner), len(probes)
        self.autoreset = autoreset or DEFAULT_AUTORESET

    def actions(self, count: int) -> Sequence[Any]:
        return sampled(self.env.single_action_space, count)

    def spaces(self) -> Sequence[Space]:
        batched = described(self.env.observation_space).items()
        last = {path: Bounds(low[-1], high[-1], dtype) for path, (low, high, dtype) in batched}
        return [described(self.env.single_observation_space), last]

    def wrapped_space(self) -> Space:
        return described(self.inner.envs[0].unwrapped.observation_space)

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        options = envs and mask_option(np.isin(np.arange(self.size), envs))
        observation, _ = self.env.reset(seed=seed, options=options)
        chosen = list(envs or range(self.size))
        return lambda: [self._split(observation, "observation")[env] for env in chosen]

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        if action.dtype == object:  # dicts or tuples, which a vector env takes by part
            space = self.env.single_action_space
            action = concatenate(space, action, create_empty_array(space, self.size))  # type: ignore[assignment,arg-type]
        observation, reward, terminated, truncated, infos = self.env.step(action)
        signals = {"reward": reward, "terminated": terminated, "truncated": truncated}
        return lambda: list(
            map(
                step_row,
                self._split(observation),
                self._split(signals),
                (info_of(infos, env) for env in range(self.size)),
            )
        )

    def close(self) -> None:
        self.env.close()

    def _split(self, tree: Any, prefix: str = "") -> list[dict[str, Any]]:
        return Rows(flatten(tree, prefix), (self.size,)).each()
