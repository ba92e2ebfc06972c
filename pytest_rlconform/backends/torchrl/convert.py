"""Between rows and tensordicts.

A bare observation has the key "observation", and the leaves of any other form sit at the root.
A team is a lazy stack. At the root, it adds an agent dimension to the batch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from tensordict import LazyStackedTensorDict, NonTensorStack, TensorDict

from ...core.forms import Form
from ...core.outcomes import Blocked
from ...core.rows import Array, Leaves, Rows, is_under, join, nest, prefixed, under

# These have a last dimension of one in TorchRL.
_SIGNALS = ("reward", "terminated", "truncated", "info.tag", "next_info.tag")
_OTHER_COLUMNS = {
    "action": ("action",),
    "state": ("state",),
    "info.tag": ("tag",),
    "next_info.tag": ("next", "tag"),
    "trajectory": ("collector", "traj_ids"),
    "reward": ("next", "reward"),
    "terminated": ("next", "terminated"),
    "truncated": ("next", "truncated"),
}


def available(device: str) -> str:
    if device == "cuda" and not torch.cuda.device_count():
        raise Blocked("there is no CUDA device")
    return "cuda:0" if device == "cuda" else device


def at_root(form: Form) -> bool:
    return form.team and not form.positional


def agent_shape(form: Form) -> tuple[int, ...]:
    """What the form adds to the batch shape."""
    return (len(form.agents),) if at_root(form) else ()


def native_key(path: str) -> tuple[str, ...]:
    return tuple((path or "observation").split("."))


def native_column(key: str) -> tuple[str, ...]:
    for name, prefix in [("observation", ()), ("next_observation", ("next",))]:
        if is_under(key, name):
            return (*prefix, *native_key(key.removeprefix(name).removeprefix(".")))
    return _OTHER_COLUMNS[key]


def to_native(value: Any) -> Any:
    array = np.asarray(value)
    if array.dtype.kind not in "OU":
        return torch.as_tensor(array)
    return NonTensorStack(*map(to_native, array)) if array.ndim else str(value)


def native_values(key: str, values: Array) -> Any:
    return to_native(values[..., None] if key in _SIGNALS else values)


def to_numpy(value: Any) -> Array:
    if isinstance(value, torch.Tensor):
        return np.asarray(value.detach().cpu().numpy())
    if not hasattr(value, "tolist"):  # a group where a leaf belongs, in early releases
        return np.full(value.shape, value.to_dict(), dtype=object)
    return np.array(value.tolist(), dtype=object)


def tensordict_of(leaves: Mapping[str, Any], shape: tuple[int, ...] = ()) -> Any:
    return TensorDict(nest({path: to_native(value) for path, value in leaves.items()}), shape)


def pack(form: Form, observation: Leaves, others: Leaves, shape: tuple[int, ...] = ()) -> Any:
    """One tensordict of an observation's leaves and of other entries, which a team at the root
    holds once for each agent."""
    if not form.team:
        return tensordict_of(
            {path or "observation": v for path, v in observation.items()} | others, shape
        )
    members = [under(observation, agent) for agent in form.agents]
    if at_root(form):
        members = [member | {key: np.array(v) for key, v in others.items()} for member in members]
    team = LazyStackedTensorDict(*(tensordict_of(m, shape) for m in members), stack_dim=len(shape))
    return team if at_root(form) else tensordict_of(others, shape).set(form.positional, team)


def for_each_agent(form: Form, tensor: Any, dimension: int) -> Any:
    return torch.stack([tensor] * len(form.agents), dimension) if at_root(form) else tensor


def _agent(data: Any, agent: int, dimension: int) -> Any:
    return data[(*[slice(None)] * (dimension % data.ndim), agent)]


def observation_in(data: Any, form: Form, agent_dimension: int = -1) -> Leaves:
    """The form's leaves that are there. A missing one is for the judge to find."""
    holders = {"": data}
    if form.team:
        team = data if at_root(form) else data.get(form.positional)
        dimension = agent_dimension if at_root(form) else -1
        holders = {path: _agent(team, n, dimension) for n, path in enumerate(form.agents)}
    leaves = {}
    for prefix, holder in holders.items():
        for path in under(form.leaves, prefix):
            if (value := holder.get(native_key(path), None)) is not None:
                leaves[join(prefix, path)] = to_numpy(value)
    return leaves


def to_rows(data: Any, form: Form, agent_dimension: int = -1) -> Rows:
    """Whichever of a transition's columns the tensordict has."""
    common = _agent(data, 0, agent_dimension) if at_root(form) else data
    columns: Leaves = {}
    for name, part in [("observation", data), ("next_observation", data.get("next", None))]:
        if part is not None:
            columns |= prefixed(observation_in(part, form, agent_dimension), name)
    for name, key in _OTHER_COLUMNS.items():
        if (value := common.get(key, None)) is not None:
            columns[name] = to_numpy(value.squeeze(-1) if name in _SIGNALS else value)
    return Rows(columns, common.shape)


def from_rows(rows: Rows, form: Form) -> Any:
    now: Leaves = {}
    later: Leaves = {}
    for name, key in _OTHER_COLUMNS.items():
        if name in rows:
            values = rows[name][..., None] if name in _SIGNALS else rows[name]
            (later if key[0] == "next" else now)[".".join(key).removeprefix("next.")] = values
    data = pack(form, under(rows.columns, "observation"), now, rows.shape)
    return data.set("next", pack(form, under(rows.columns, "next_observation"), later, rows.shape))
