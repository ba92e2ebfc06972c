"""TorchRL's transforms in the wrapper role: on one env, on each sub-env, or on a batch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import torch
from tensordict.utils import expand_as_right
from torchrl.data import Bounded
from torchrl.envs import Transform, TransformedEnv

from ...core.roles.wrapper import Bounds, Reply, Space
from ...core.rows import Array, Leaves, Rows, join
from ...core.wrapping.layers import Wrap, unwrapped
from ...core.wrapping.probe import WrappedProbe
from .convert import to_numpy
from .envs import serial
from .wrapped_probe import FLAGS, SceneEnv


def _transform(make: Callable[[], Transform], env: Any) -> Any:
    return TransformedEnv(env, make())


def transformed(make: Callable[[], Transform]) -> Wrap:
    """A transform belongs to one env, so each env gets a new one."""
    return partial(_transform, make)


def _wrapped_env(each: Wrap, leaf: Callable[..., Any], probe: WrappedProbe) -> Any:
    return each(leaf(probe))


def _path(key: Any) -> str:
    return "" if key == "observation" else key if isinstance(key, str) else ".".join(key)


def _described(specs: Any) -> Space:
    space = {}
    for key, spec in specs.items(True, True):
        zero = to_numpy(spec.zero())
        low, high = np.full(zero.shape, -np.inf), np.full(zero.shape, np.inf)
        if isinstance(spec, Bounded):
            low, high = (np.broadcast_to(to_numpy(x), zero.shape) for x in (spec.low, spec.high))
        if key != "tag":
            space[_path(key)] = Bounds(low, high, zero.dtype)
    return space


class WrapperAdapter:
    """`each` wraps every sub-env, and `batch` the env that `host` makes of them.

    The caller resets, after `step`; or `step_and_maybe_reset` does, in the same step.
    """

    def __init__(
        self,
        probes: Sequence[WrappedProbe],
        *,
        each: Wrap = unwrapped,
        batch: Wrap = unwrapped,
        host: Callable[..., Any] = serial,
        leaf: Callable[..., Any] = SceneEnv,
        autoreset: Literal["caller", "same-step"] = "caller",
    ) -> None:
        self.inner = host(probes, partial(_wrapped_env, each, leaf))
        self.env, self.batch, self.autoreset = batch(self.inner), batch, autoreset
        self.each, self.sample_env = each, partial(leaf, probes[0])
        self.size, self.shape = len(probes), tuple(self.env.batch_size)
        self.keys = [key for key in self.env.observation_spec.keys(True, True) if key != "tag"]
        self.carried: Any = None

    def actions(self, count: int) -> Sequence[Any]:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return list(to_numpy(self._one(self.env.action_spec).rand((count,))))

    def spaces(self) -> Sequence[Space]:
        return [_described(self._one(self.env.observation_spec))]

    def wrapped_space(self) -> Space:
        if self.each is unwrapped:
            return _described(self._one(self.inner.observation_spec))
        _described(self.each(env := self.sample_env()).observation_spec)  # specs are made late
        return _described(env.observation_spec)

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> Reply:
        if seed is not None:
            self.env.set_seed(seed)
        data = self.carried = self.env.reset(envs and self._marked_for_reset(envs))
        return lambda: self._rows(self._observation(data, "observation"), envs)

    def step(self, action: Array, envs: Sequence[int] | None = None) -> Reply:
        data = self.carried.copy()  # of the keys, not of the tensors
        if envs is not None:
            data.set("_step", self._mask(envs))
            action = action[[envs.index(env) if env in envs else 0 for env in range(self.size)]]
        data.set("action", torch.as_tensor(action.reshape(self.shape + action.shape[1:])))
        if self.autoreset == "caller":
            data = self.env.step(data)
            after = self.env.step_mdp(data)
        else:
            data, after = self.env.step_and_maybe_reset(data)
        self.carried = after.exclude("_step")

        def read() -> list[Leaves]:
            columns = self._outputs(data.get("next"))
            if self.autoreset == "same-step":
                columns |= self._observation(after, "observation")
            return self._rows(columns, envs)

        return read

    def freeze(self) -> None:
        self.env.transform.freeze()

    def reload(self) -> None:
        saved, self.env = self.env.transform.state_dict(), self.batch(self.inner)
        self.env.transform.load_state_dict(saved)

    def close(self) -> None:
        if not self.env.is_closed:
            self.env.close()

    def _one(self, spec: Any) -> Any:
        return spec[0] if self.shape else spec

    def _mask(self, envs: Sequence[int]) -> Any:
        return torch.as_tensor(np.isin(np.arange(self.size), envs).reshape(self.shape))

    def _marked_for_reset(self, envs: Sequence[int]) -> Any:
        """Early releases want a mask for every group of agents."""
        data = self.carried.clone()
        for key, (flag, *_) in zip(self.env.reset_keys, self.env.done_keys_groups, strict=True):
            data.set(key, expand_as_right(self._mask(envs), data.get(flag)))
        return data

    def _observation(self, data: Any, prefix: str) -> Leaves:
        values = ((key, data.get(key, None)) for key in self.keys)
        return {join(prefix, _path(key)): to_numpy(v) for key, v in values if v is not None}

    def _outputs(self, data: Any) -> Leaves:
        columns = self._observation(data, "next_observation")
        names = {"info.tag": "tag", "group.root.done": "done"}
        for name in ("reward", *FLAGS[1:], *names):
            if (value := data.get(names.get(name, name), None)) is not None:
                columns[name] = to_numpy(value.squeeze(-1))
        for key in self.env.done_keys:
            if isinstance(key, tuple):
                columns[f"group.{_path(key)}"] = to_numpy(data.get(key))
        return columns

    def _rows(self, columns: Leaves, envs: Sequence[int] | None) -> list[Leaves]:
        rows = Rows(columns, self.shape).each()
        return [rows[env] for env in envs or range(self.size)]
