"""`step_async` and `step_wait` in the async env role."""

import multiprocessing
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...core.probe import Probe
from ...core.rows import Array, Rows
from .vector_env import build


class AsyncEnvAdapter:
    def __init__(
        self, env_class: Callable[..., Any], probes: Sequence[Probe], **options: Any
    ) -> None:
        self.vector = build(env_class, None, probes, **options)
        self.env = self.vector.env

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        return self.vector.reset(envs)

    def force_reset(self) -> Rows:
        return self.reset()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        self.env.step_async(self.vector.native(action))
        return Rows.of([])

    def receive(self, timeout: float | None = None) -> Rows:
        try:
            result = self.env.step_wait(timeout)
        except multiprocessing.TimeoutError as error:  # which is not the built-in one
            raise TimeoutError(error) from error
        return self.vector.stepped(*result) | {"env": np.arange(self.env.num_envs)}

    def close(self) -> None:
        self.env.close()
