"""`AsyncEnvPool` in the async env role."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tensordict import TensorDict

from ...core.probe import Probe
from ...core.rows import Array, Rows
from ..features import required
from .convert import to_rows
from .envs import Host
from .vector_env import OUTPUTS


class AsyncEnvAdapter:
    def __init__(self, host: Host, probes: Sequence[Probe]) -> None:
        self.pool, self.form = host(probes), probes[0].form

    def reset(self, envs: Sequence[int] | None = None) -> Rows:
        if envs is None:
            return self._rows(self.pool.reset())
        self.pool.async_reset_send(env_index=list(envs))
        return self._rows(self.pool.async_reset_recv(min_get=len(envs)))

    def force_reset(self) -> Rows:
        return self.reset()

    def send(self, action: Array, envs: Sequence[int]) -> Rows:
        data = TensorDict({"action": torch.as_tensor(action)}, [len(envs)])
        self.pool.async_step_send(data, env_index=list(envs))
        return Rows.of([])

    def receive(self, timeout: float | None = None) -> Rows:
        receive = self.pool.async_step_recv
        options = {} if timeout is None else required(receive, timeout=timeout)
        return self._rows(receive(min_get=1, **options)).select("env", *OUTPUTS)

    def close(self) -> None:
        self.pool.shutdown()

    def _rows(self, data: Any) -> Rows:
        return to_rows(data, self.form) | {"env": np.reshape(data["env_index"], data.shape)}
