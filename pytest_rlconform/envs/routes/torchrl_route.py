"""TorchRL's batched envs, collector and buffer, for its own envs and for wrapped Gymnasium ones."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from tensordict.nn import TensorDictModuleBase
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import EnvBase, GymWrapper, ParallelEnv, SerialEnv

from ...backends.features import optional
from ...backends.torchrl import releases
from ...core.outcomes import Unsupported
from ..drivers.spaces import parts_of
from ..drivers.torchrl_specs import Layout, as_data, as_tree
from ..frozen import freeze, thaw
from . import Maker, Stream, transition
from .gymnasium_route import require_arrays, require_single_env


def require_fit(env: Any, route: str) -> None:
    if isinstance(env, EnvBase):
        if (env.batch_size or "done" not in env.done_keys) and route not in ("collector", "buffer"):
            raise Unsupported("a batch is not put into another")
        if getattr(env, "_has_dynamic_specs", False) or Layout(specs=env.output_spec).is_ragged:
            raise Unsupported("data whose shape varies is not replayed")
        return
    require_single_env(env)
    releases.require_gym_wrapper()
    require_arrays(env)


def _wrapped(make: Maker) -> Any:
    env = make()
    return env if isinstance(env, EnvBase) else GymWrapper(env, categorical_action_encoding=True)


class _Recorded(TensorDictModuleBase):  # type: ignore[misc]
    """Goes by the env's own count of steps, since a collector also calls it just to look."""

    def __init__(self, env: Any, actions: list[Any]) -> None:
        super().__init__()
        self.in_keys: list[str] = []
        self.out_keys = list(env.action_keys)
        self.actions, self.state = actions, _inner(env).replay

    def forward(self, data: Any) -> Any:
        return data.update(self.actions[min(self.state["steps"], len(self.actions) - 1)].clone())


def _inner(env: Any) -> Any:
    return env if "replay" in vars(env) else env._env


def _collected(env: Any, actions: list[Any], *, stored: bool) -> list[Any]:
    steps = max(1, len(actions) // 3)
    frames = steps * env.batch_size.numel()
    kind = releases.collector_class("single")
    collector = kind(
        env,
        _Recorded(env, actions),
        frames_per_batch=frames,
        total_frames=len(actions) // steps * frames,
    )
    # Time first, which is how a buffer of rank 1 takes rows.
    batches = [batch.permute(-1, *range(batch.ndim - 1)) for batch in collector]
    if stored:
        buffer = ReplayBuffer(storage=LazyTensorStorage(len(actions)))
        for batch in batches:
            buffer.extend(batch)
        batches = [buffer[:]]
    return [row for batch in batches for row in batch.unbind(0)]


def _stepped(env: Any, actions: list[list[Any]]) -> list[list[Any]]:
    data, rows = env.reset(), []
    for chosen in zip(*actions, strict=False):
        row, data = env.step_and_maybe_reset(data.update(torch.stack(chosen)))
        rows.append(row.unbind(0))
    return [list(lane) for lane in zip(*rows, strict=True)]


def _as_row(data: Any, space: Any) -> dict[str, Any]:
    row: dict[str, Any] = thaw(freeze(as_tree(data, None)))
    if space is None:
        return {"root": row, "next": row.pop("next")}
    after = row["next"]
    observed = (tree if parts_of(space) else tree["observation"] for tree in (row, after))
    return transition(
        *observed,
        *(after[key] for key in ("reward", "terminated", "truncated")),
    )


def play(route: str, makers: Sequence[Maker], actions: Sequence[Sequence[Any]]) -> list[Stream]:
    wrapped = [partial(_wrapped, make) for make in makers]
    env = wrapped[0]()
    try:
        space = None if _inner(env) is env else _inner(env).observation_space
        layout = Layout(action=env.full_action_spec)
        given = [
            [as_data(a if space is None else {"action": a}, layout) for a in lane]
            for lane in actions
        ]
        if route in ("collector", "buffer"):
            lanes = [_collected(env, given[0], stored=route == "buffer")]
        else:
            env.close()
            shared = optional(ParallelEnv, use_buffers=route == "parallel-shared")
            env = (
                SerialEnv(len(makers), wrapped)
                if route == "serial"
                else ParallelEnv(len(makers), wrapped, **shared)
            )
            lanes = _stepped(env, given)
        return [[_as_row(data, space) for data in lane] for lane in lanes]
    finally:
        with suppress(Exception):  # or it would hide what went wrong
            env.close()
