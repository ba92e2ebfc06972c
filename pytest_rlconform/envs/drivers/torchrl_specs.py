"""TorchRL's specs: as dials, as judges of a column, and as the way in and out of a tensordict."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from tensordict import LazyStackedTensorDict, TensorDict, TensorDictBase, is_tensorclass
from torchrl import data as specs

from ..columns import Column
from ..dials import Choice, Dial, Group, OneHot, Range, Sampled, Switches
from ..faults import Fault
from ..frozen import Path, is_array
from ..source import Stacked, expression, literal


def parts_of(spec: Any) -> dict[Any, Any] | None:
    """Unlike agents are taken apart, since their leaves cannot be one tensor."""
    if isinstance(spec, specs.StackedComposite):
        return {Stacked(i): part for i, part in enumerate(spec.unbind(spec.dim))}
    if isinstance(spec, specs.Composite):
        return {key: part for key, part in spec.items() if part is not None}
    return None


class Layout:
    """Several specs over one tensordict, as a tree that is quick to walk."""

    def __init__(self, **named: Any) -> None:
        self.parts: dict[Any, Layout] = {}
        self.role, self.spec = next(iter(named.items()))
        self.required = any(role != "state" for role in named)
        self.is_leaf = parts_of(self.spec) is None
        stacks = [spec for spec in named.values() if isinstance(spec, specs.StackedComposite)]
        self.stack_dim = stacks[0].dim if stacks else None
        grouped: dict[Any, dict[str, Any]] = {}
        for role, spec in named.items():
            if self.stack_dim is None:
                parts = parts_of(spec) or {}
            else:
                parts = {Stacked(i): part for i, part in enumerate(spec.unbind(self.stack_dim))}
            for key, part in parts.items():
                grouped.setdefault(key, {})[role] = part
        self.parts = {key: Layout(**group) for key, group in grouped.items()}
        self.is_ragged: bool = bool(stacks) or any(part.is_ragged for part in self.parts.values())

    def has(self, path: Path) -> bool:
        return not path or (path[0] in self.parts and self.parts[path[0]].has(path[1:]))


def as_tree(data: Any, layout: Layout | None) -> Any:
    """Nested dicts of the same tensors."""
    if isinstance(data, torch.Tensor):
        return data
    if (is_tensorclass(data) and hasattr(data, "data")) or type(data).__name__ == "NonTensorStack":
        return data.tolist()
    if not isinstance(data, TensorDictBase):
        return data
    if layout and layout.stack_dim is not None:
        items: Any = ((Stacked(i), part) for i, part in enumerate(data.unbind(layout.stack_dim)))
    else:
        items = data.items()
    return {key: as_tree(value, layout and layout.parts.get(key)) for key, value in items}


def as_data(tree: Any, layout: Layout) -> Any:
    spec = layout.spec
    if layout.is_leaf:
        numeric = isinstance(tree, np.ndarray | np.generic)
        return (
            torch.tensor(np.asarray(tree), dtype=spec.dtype, device=spec.device)
            if numeric
            else tree
        )
    parts = {key: as_data(value, layout.parts[key]) for key, value in tree.items()}
    if layout.stack_dim is not None:
        return LazyStackedTensorDict.lazy_stack(list(parts.values()), layout.stack_dim)
    return TensorDict(parts, spec.shape, device=spec.device)


def data_source(tree: Any, layout: Layout) -> str:
    if layout.is_leaf:
        if not isinstance(tree, np.ndarray | np.generic):
            return literal(tree)
        return f"torch.tensor({literal(tree.tolist())}, dtype={layout.spec.dtype})"
    parts = {key: data_source(value, layout.parts[key]) for key, value in tree.items()}
    if layout.stack_dim is not None:
        return f"lazy_stack([{', '.join(parts.values())}], {layout.stack_dim})"
    entries = ", ".join(f"{key!r}: {part}" for key, part in parts.items())
    return f"TensorDict({{{entries}}}, {list(layout.spec.shape)})"


def _dtype(spec: Any) -> Any:
    wide = torch.float32 if spec.dtype == torch.bfloat16 else spec.dtype
    return torch.empty(0, dtype=wide).numpy().dtype


def _bounds(spec: Any) -> tuple[Any, Any]:
    if isinstance(spec, specs.Bounded):
        low, high = spec.space.low, spec.space.high
        wide = torch.float32 if spec.dtype == torch.bfloat16 else spec.dtype
        return low.to(wide).numpy(force=True), high.to(wide).numpy(force=True)
    if isinstance(spec, specs.Binary | specs.OneHot):
        return 0, 1
    if isinstance(spec, specs.MultiCategorical):
        return 0, spec.nvec.numpy(force=True) - 1
    if isinstance(spec, specs.Categorical) and spec.space.n > 0:
        return 0, spec.space.n - 1
    return None, None


def _widths(spec: Any) -> list[int]:
    return [int(n) for n in spec.nvec] if isinstance(spec, specs.MultiOneHot) else [spec.shape[-1]]


def dial_for(layout: Layout) -> Dial:
    spec = layout.spec
    if not layout.is_leaf:
        return Group({key: dial_for(part) for key, part in layout.parts.items()})
    shape = tuple(spec.shape)
    if type(spec).rand.__module__.startswith("torchrl.") and min(shape, default=0) >= 0:
        low, high = _bounds(spec)
        if isinstance(spec, specs.OneHot):
            return OneHot(shape[:-1], _widths(spec), _dtype(spec))
        if isinstance(spec, specs.Binary):
            return Switches(shape, _dtype(spec))
        if isinstance(spec, specs.Categorical) and high is not None:
            return Choice(np.broadcast_to(high + 1, shape), 0, _dtype(spec))
        if isinstance(spec, specs.Bounded):
            return Range(np.broadcast_to(low, shape), np.broadcast_to(high, shape), _dtype(spec))
        if isinstance(spec, specs.Unbounded) and spec.dtype.is_floating_point:
            return Range(np.full(shape, -np.inf), np.full(shape, np.inf), _dtype(spec))

    gpus = [spec.device] if str(spec.device).startswith("cuda") else []

    def sample(seed: int) -> Any:
        with torch.random.fork_rng(devices=gpus):
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:  # which has a default generator of its own
                with torch.cuda.device(gpu):
                    torch.cuda.manual_seed(seed)
            value = spec.rand()
        return value.numpy(force=True) if isinstance(value, torch.Tensor) else value

    return Sampled(sample)


# For each spec: the rule on layout, and the rule on values.
_RULES = {"reward": ("ENV-4", "ENV-4"), "done": ("ENV-6", "ENV-6")}


def judge_layout(column: Column, layout: Layout) -> Iterator[Fault]:
    if layout.is_leaf:
        if not isinstance(layout.spec, specs.NonTensor):
            yield from _judge_leaf(column, layout)
        return
    if (wrong := column.where(lambda value: type(value) is not dict)).values:
        yield wrong.checked_by(f"hasattr({column.code}, 'keys')").wrong_type(
            "ENV-2", "a tensordict"
        )
        column = column.where(lambda value: type(value) is dict)
    required = [key for key, part in layout.parts.items() if part.required]
    for fault in column.judge_keys("ENV-2", required, layout.parts):
        key, keys = fault.path[-1], tuple(k for k in fault.path[1:] if isinstance(k, str))
        if key in layout.parts:
            fault.rule = _RULES.get(layout.parts[key].role, ("ENV-2",))[0]
        declared = f"{keys!r} in env.fake_tensordict().keys(True) or ('next', *{keys!r}) in "
        declared += "env.fake_tensordict().keys(True)"
        fault.check = f"({key!r} in {column.code}.keys()) == ({declared})"
        yield fault
    for key, part in layout.parts.items():
        yield from judge_layout(column[key], part)


def _judge_leaf(column: Column, layout: Layout) -> Iterator[Fault]:
    spec, rules = layout.spec, _RULES.get(layout.role, ("ENV-2", "ENV-3"))
    code = expression((f"env.full_{layout.role}_spec", *column.path[1:]))
    declared = tuple(spec.shape)
    for _, alike, data in column.checked_by(f"{code}.is_in({column.code})").layouts():
        if data is None or not is_array(alike.values[0]):
            yield alike.wrong_type(rules[0], "a tensor")
            continue
        shape = data.shape[1:]
        if len(shape) != len(declared) or any(
            size not in (got, -1) for got, size in zip(shape, declared, strict=True)
        ):
            shaped = alike.checked_by(f"{column.code}.shape == {code}.shape")
            yield shaped.fault(
                rules[0], "wrong-shape", f"has shape {shape}, but its spec declares {declared}"
            )
            continue
        if data.dtype != _dtype(spec):
            said = f"has dtype {data.dtype}, but its spec declares {_dtype(spec)}"
            yield alike.fault(rules[0], "wrong-dtype", said)
        low, high = _bounds(spec)
        yield from alike.judge_range(rules[1], data, low, high)
        if isinstance(spec, specs.OneHot):
            hot = np.add.reduceat(data.astype(int), np.cumsum([0, *_widths(spec)[:-1]]), -1)
            if (wrong_rows := (hot != 1).reshape(len(data), -1).any(1)).any():
                yield alike.fault(
                    rules[1], "not-one-hot", "is not one-hot", int(wrong_rows.argmax())
                )
