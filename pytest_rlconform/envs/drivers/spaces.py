"""Gymnasium's spaces, which PettingZoo uses too: as dials, and as judges of a column."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from ...core.rows import Array
from ..columns import Column
from ..dials import Choice, Dial, Group, Range, Sampled, Switches
from ..faults import Fault
from ..frozen import show, thaw
from ..source import literal

_NUMERIC = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def parts_of(space: Any) -> dict[Any, Any] | None:
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space.spaces))
    return dict(space.spaces) if isinstance(space, spaces.Dict) else None


def require_space(space: Any, code: str) -> Any:
    """`code` is the expression that gives the space."""
    name = code.removeprefix("env.")
    if not isinstance(space, spaces.Space):
        message = f"{name} is {'missing' if space is None else show(space)}, not a gymnasium space"
        check = f"isinstance({code}, gymnasium.Space)"
        raise Fault("ENV-1", "no-space", message, check=check, fix="Declare it in __init__.")
    if parts_of(space) == {}:
        raise Fault("ENV-1", "empty-space", f"{name} is empty", check=f"len({code})")
    for key, part in (parts_of(space) or {}).items():
        require_space(part, f"{code}[{literal(key)}]")
    return space


def has_tuple(space: Any) -> bool:
    return isinstance(space, spaces.Tuple) or any(map(has_tuple, (parts_of(space) or {}).values()))


def is_plain(space: Any) -> bool:
    parts = parts_of(space)
    return isinstance(space, _NUMERIC) if parts is None else all(map(is_plain, parts.values()))


def dial_for(space: Any, batch: tuple[int, ...] = ()) -> Dial:
    def spread(values: Any) -> Array:
        return np.broadcast_to(values, (*batch, *space.shape))

    # A subclass with its own `sample` has rules of its own, such as weights that sum to one.
    if type(space).sample.__module__.startswith("gymnasium."):
        if (parts := parts_of(space)) is not None:
            dials = {key: dial_for(part, batch) for key, part in parts.items()}
            return Group(dials, as_tuple=isinstance(space, spaces.Tuple))
        if isinstance(space, spaces.Box):
            return Range(spread(space.low), spread(space.high), space.dtype)
        if isinstance(space, spaces.MultiBinary):
            return Switches((*batch, *space.shape), space.dtype)
        if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
            sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
            return Choice(spread(sizes), getattr(space, "start", 0), space.dtype)
    own = copy.deepcopy(space)  # seeding the env's would hide an env that draws from it

    def sample(seed: int) -> Any:
        own.seed(seed)
        return tuple(own.sample() for _ in range(batch[0])) if batch else own.sample()

    return Sampled(sample)


def judge_space(
    column: Column, space: Any, code: str, *, rules: tuple[str, str] = ("ENV-2", "ENV-3")
) -> Iterator[Fault]:
    """`code` is the expression that gives the space. The rules are for layout and for bounds."""
    column = column.checked_by(f"{column.code} in {code}")
    parts = parts_of(space)
    for kind, alike, data in column.layouts():
        if parts is not None:
            yield from _judge_parts(kind, alike, space, parts, code, rules)
        elif isinstance(space, _NUMERIC):
            yield from _judge_numbers(kind, alike, data, space, code, rules)
        if parts is None and not (
            isinstance(space, _NUMERIC) and type(space).contains.__module__.startswith("gymnasium.")
        ):
            yield from _ask_the_space(alike, space, rules[1])


def _judge_parts(
    kind: str, column: Column, space: Any, parts: dict[Any, Any], code: str, rules: tuple[str, str]
) -> Iterator[Fault]:
    if isinstance(space, spaces.Tuple):
        if kind != "tuple":
            typed = column.checked_by(f"isinstance({column.code}, tuple)")
            yield typed.wrong_type(rules[0], "a tuple", soft=kind in ("list", "ndarray"))
        column = column.by_position()
    elif kind != "dict":
        yield column.wrong_type(rules[0], "a dict")
        return
    yield from column.judge_keys(rules[0], parts, parts)
    for key, part in parts.items():
        yield from judge_space(column[key], part, f"{code}[{literal(key)}]", rules=rules)


def _judge_numbers(
    kind: str, column: Column, data: Array | None, space: Any, code: str, rules: tuple[str, str]
) -> Iterator[Fault]:
    is_box = isinstance(space, spaces.Box)
    is_scalar = type(column.values[0]) is not tuple
    if data is None or not (kind == "ndarray" or (is_scalar and space.shape == ())):
        wanted = "an integer" if isinstance(space, spaces.Discrete) else "a NumPy array"
        typed = column.checked_by(f"isinstance({column.code}, (np.ndarray, np.number, int, float))")
        listed = kind in ("list", "tuple") and not is_box
        yield typed.wrong_type(rules[0], wanted, soft=listed)
        if listed:  # these spaces take a sequence
            yield from _ask_the_space(column, space, rules[1])
        return
    if data.shape[1:] != space.shape:
        said = f"has shape {data.shape[1:]}, but its space declares {space.shape}"
        yield column.fault(rules[0], "wrong-shape", said)
        return
    said = f"has dtype {data.dtype}, but its space declares {space.dtype}"
    typed = column.checked_by(f"np.asarray({column.code}).dtype == {code}.dtype")
    if isinstance(space, spaces.MultiBinary):
        pass  # by its own `contains`, any zeros and ones will do
    elif is_scalar or not is_box:
        if (data.dtype.kind == "f" and space.dtype.kind != "f") or (
            not is_scalar and not np.can_cast(data.dtype, space.dtype)
        ):
            yield typed.fault(rules[0], "wrong-dtype", said)
    elif data.dtype != space.dtype:
        safe = bool(np.can_cast(data.dtype, space.dtype))
        yield typed.fault(rules[0], "narrower-dtype" if safe else "wrong-dtype", said, soft=safe)
    if is_box and data.dtype.kind == space.dtype.kind == "f":
        data = data.astype(space.dtype, copy=False)  # or rounding alone would be a second finding
    yield from column.judge_range(rules[1], data, *_bounds(space))
    if isinstance(space, spaces.MultiBinary) and data.dtype.kind == "f":
        yield from _ask_the_space(column, space, rules[1])


def _bounds(space: Any) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return 0, 1
    start = getattr(space, "start", 0)
    return start, start + ((space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1)


def _ask_the_space(column: Column, space: Any, rule: str) -> Iterator[Fault]:
    for position, value in enumerate(map(thaw, column.values)):
        try:
            inside = space.contains(value)
        except NotImplementedError:
            return
        except Exception:  # a space chokes on a value of quite another form
            inside = False
        if not inside:
            said = f"is {show(value)}, which is not in {show(space)}"
            yield column.fault(rule, "outside-space", said, position)
            return
