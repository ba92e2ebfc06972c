"""An action space as dials: what can be drawn, what its landmarks are, and what a mask forbids."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..core.rows import Array

Rng = np.random.Generator
_WIDEST = 1e6  # bounds beyond this stand for "unbounded"


class Dial(ABC):
    maskable = False

    @abstractmethod
    def draw(self, rng: Rng, count: int, gentle: bool = False) -> Iterable[Any]: ...

    def landmark(self, rng: Rng, number: int) -> Any:
        """The bounds and zero first, then random mixtures of them."""
        return next(iter(self.draw(rng, 1)))

    def coerce(self, given: Any) -> Any:
        """An author's action in the space's own types. Raises ValueError if it is not in it."""
        return given

    def read_mask(self, found: Any, *, lists: bool = False) -> Any:
        """The mask in this dial's form, or None if `found` cannot be one."""
        return None

    def allows(self, action: Any, mask: Any) -> bool:
        return True

    def legalise(self, action: Any, mask: Any, rng: Rng) -> Any:
        return action


def _shaped(given: Any, shape: tuple[int, ...], dtype: Any) -> Array:
    array = np.asarray(given.numpy(force=True) if hasattr(given, "detach") else given)
    if array.dtype.kind not in "biuf":
        raise ValueError("it is not numeric")
    if array.size != np.prod(shape):
        raise ValueError(f"it has shape {array.shape}, not {shape}")
    if np.dtype(dtype).kind != "f" and (array != np.round(array)).any():
        raise ValueError("it is not whole")
    return array.reshape(shape)


class Range(Dial):
    def __init__(self, low: Any, high: Any, dtype: Any) -> None:
        self.low, self.high, self.dtype = np.asarray(low), np.asarray(high), np.dtype(dtype)
        low, high = self.low.astype(float), self.high.astype(float)
        has_low, has_high = low > -_WIDEST, high < _WIDEST
        # An open side ends a few standard deviations out, as `space.sample()` would.
        self.near = np.where(has_low, low, np.where(has_high, high - 6, -3))
        self.far = np.where(has_high, high, self.near + 6)
        self.marks = [self._legal(mark) for mark in (self.near, self.far, np.zeros(low.shape))]

    def _legal(self, values: Array) -> Array:
        return np.asarray(np.clip(values, self.low, self.high)).astype(self.dtype)

    def draw(self, rng: Rng, count: int, gentle: bool = False) -> Iterable[Any]:
        share = rng.random((count, *self.low.shape))
        share = 0.25 + share / 2 if gentle else share
        whole = self.dtype.kind != "f"
        values = self.near + share * (self.far - self.near + whole)
        block = self._legal(np.floor(values) if whole else values)
        return block if self.low.shape else map(np.asarray, block)

    def landmark(self, rng: Rng, number: int) -> Any:
        if number < len(self.marks):
            return self.marks[number]
        return np.asarray(np.choose(rng.integers(3, size=self.low.shape), self.marks))

    def coerce(self, given: Any) -> Any:
        action = _shaped(given, self.low.shape, self.dtype)
        action = action.astype(self.dtype) if self.dtype.kind == "f" else action
        if not ((self.low <= action) & (action <= self.high)).all():
            raise ValueError("it is out of bounds")
        return action.astype(self.dtype)


class Choice(Dial):
    """One pick among `sizes[i]` for each element. Its mask holds all elements' flags in a row."""

    maskable = True

    def __init__(self, sizes: Any, start: Any = 0, dtype: Any = np.int64) -> None:
        self.sizes, self.start, self.dtype = np.asarray(sizes, np.int64), start, np.dtype(dtype)
        self.offsets = np.cumsum(self.sizes) - self.sizes.ravel()
        self.total = int(self.sizes.sum())

    def encode(self, picks: Array) -> Any:
        return (picks + self.start).astype(self.dtype)[()]

    def decode(self, action: Any) -> Array:
        return np.asarray(np.asarray(action, np.int64) - self.start)

    def draw(self, rng: Rng, count: int, gentle: bool = False) -> Iterable[Any]:
        shares = rng.random((count, *self.sizes.shape))
        block: Array = self.encode((shares * self.sizes).astype(np.int64))
        return block

    def landmark(self, rng: Rng, number: int) -> Any:
        if number >= len(self.marks) and self.sizes.size == 1 and self.total == len(self.marks):
            number = int(rng.random() * self.total)
        return self.marks[number] if number < len(self.marks) else super().landmark(rng, number)

    @cached_property
    def marks(self) -> list[Any]:
        last = self.sizes - 1
        picks = [0 * last, last, *(np.minimum(pick, last) for pick in range(1, 11))]
        return [self.encode(pick) for pick in picks[: self.sizes.max()]]

    def coerce(self, given: Any) -> Any:
        action = _shaped(given, np.shape(self.encode(self.sizes - 1)), np.int64)
        picks = self.decode(action)
        if not ((picks >= 0) & (picks < self.sizes)).all() or (self.encode(picks) != action).any():
            raise ValueError("it is not one of the choices")
        return self.encode(picks)

    def read_mask(self, found: Any, *, lists: bool = False) -> Any:
        flags = _numbers(found)
        if flags is None:
            return None
        # [0, 1] could be either. Under a name such as legal_moves, a plain list is of actions.
        listed = lists and self.sizes.size == 1 and flags.dtype != bool
        unique = not isinstance(found, np.ndarray) and len(set(flags)) == flags.size
        if flags.size == self.total and _is_binary(flags) and not (listed and unique):
            return flags.astype(bool)
        return np.isin(np.arange(self.total) + self.start, flags) if listed else None

    def _forbidden(self, action: Any, mask: Array) -> Array:
        # An element with nothing left to pick is not played: its row or agent is waiting.
        allowed = mask[self.offsets + self.decode(action).ravel()]
        if allowed.all():
            return np.empty(0, int)
        return np.flatnonzero(~allowed & np.logical_or.reduceat(mask, self.offsets))

    def allows(self, action: Any, mask: Any) -> bool:
        if type(action) is np.int64 and mask[action - self.start]:
            return True
        return not self._forbidden(action, mask).size

    def legalise(self, action: Any, mask: Any, rng: Rng) -> Any:
        if type(action) is np.int64 and mask[action - self.start]:
            return action
        picks = self.decode(action).flatten()
        for element in self._forbidden(action, mask):
            legal = mask[self.offsets[element] :][: self.sizes.flat[element]].nonzero()[0]
            picks[element] = legal[int(rng.random() * legal.size)]
        return self.encode(picks.reshape(self.sizes.shape))


class Switches(Choice):
    """Binary elements, whose mask may also have one flag for each."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        super().__init__(np.full(shape, 2), 0, dtype)

    def read_mask(self, found: Any, *, lists: bool = False) -> Any:
        flags = _numbers(found)
        if flags is None or flags.size != self.sizes.size:
            return super().read_mask(found)
        # In Gymnasium 1 forces a switch on and 2 leaves it free. With no 2, take 1 as "may".
        may_be_off = flags != 1 if (flags == 2).any() else np.ones(flags.size, bool)
        return np.stack([may_be_off, flags != 0], -1).ravel()


class OneHot(Choice):
    def __init__(self, batch: tuple[int, ...], widths: list[int], dtype: Any) -> None:
        super().__init__(np.broadcast_to(widths, (*batch, len(widths))), 0, dtype)
        self.widths = widths

    def encode(self, picks: Array) -> Any:
        parts = [picks[..., [i]] == np.arange(width) for i, width in enumerate(self.widths)]
        return np.concatenate(parts, -1).astype(self.dtype)

    def decode(self, action: Any) -> Array:
        parts = np.split(np.asarray(action), np.cumsum(self.widths)[:-1], -1)
        return np.stack([part.argmax(-1) for part in parts], -1)


class Sampled(Dial):
    """A space that only its library can sample, from a seed."""

    def __init__(self, sample: Callable[[int], Any]) -> None:
        self.sample = sample

    def draw(self, rng: Rng, count: int, gentle: bool = False) -> Iterable[Any]:
        return map(self.sample, rng.integers(2**31, size=count).tolist())


class Group(Dial):
    """A dict of dials, or a tuple of them by position."""

    def __init__(self, parts: Mapping[Any, Dial], *, as_tuple: bool = False) -> None:
        self.parts, self.as_tuple = parts, as_tuple
        self.maskable = any(part.maskable for part in parts.values())

    def _pack(self, values: Iterable[Any]) -> Any:
        return tuple(values) if self.as_tuple else dict(zip(self.parts, values, strict=True))

    def draw(self, rng: Rng, count: int, gentle: bool = False) -> Iterable[Any]:
        columns = [part.draw(rng, count, gentle) for part in self.parts.values()]
        return map(self._pack, zip(*columns, strict=True) if columns else [()] * count)

    def landmark(self, rng: Rng, number: int) -> Any:
        return self._pack(part.landmark(rng, number) for part in self.parts.values())

    def coerce(self, given: Any) -> Any:
        if len(self.parts) == 1 and not (self.as_tuple or isinstance(given, Mapping)):
            given = dict.fromkeys(self.parts, given)
        try:
            return self._pack(part.coerce(given[key]) for key, part in self.parts.items())
        except (LookupError, TypeError):
            raise ValueError(f"it does not have the parts {list(self.parts)}") from None

    def read_mask(self, found: Any, *, lists: bool = False) -> Any:
        if isinstance(found, tuple | list) and self.as_tuple and len(found) == len(self.parts):
            found = dict(enumerate(found))
        if not isinstance(found, Mapping):
            found = self._shared_out(found)
        masks = {
            key: part.read_mask(found[key], lists=lists)
            for key, part in self.parts.items()
            if key in found
        }
        return {key: mask for key, mask in masks.items() if mask is not None} or None

    def _shared_out(self, found: Any) -> dict[Any, Any]:
        """One array is all the choices' flags end to end, or else those of the first that fits."""
        totals = {key: part.total for key, part in self.parts.items() if isinstance(part, Choice)}
        flags = _numbers(found)
        if len(totals) > 1 and flags is not None and flags.size == sum(totals.values()):
            ends = np.cumsum(list(totals.values()))[:-1]
            return dict(zip(totals, np.split(flags, ends), strict=True))
        fitting = [key for key, part in self.parts.items() if part.read_mask(found) is not None]
        return dict.fromkeys(fitting[:1] or list(totals)[:1], found)

    def allows(self, action: Any, mask: Any) -> bool:
        return all(self.parts[key].allows(action[key], part) for key, part in mask.items())

    def legalise(self, action: Any, mask: Any, rng: Rng) -> Any:
        return self._pack(
            part.legalise(action[key], mask[key], rng) if key in mask else action[key]
            for key, part in self.parts.items()
        )


def _is_binary(flags: Array) -> bool:
    return flags.dtype == bool or bool(((flags == 0) | (flags == 1)).all())


def _numbers(found: Any) -> Array | None:
    """Flat. A sequence of arrays has one for each component of the action."""
    if hasattr(found, "detach") and not isinstance(found, Mapping):
        found = found.numpy(force=True)
    try:
        if isinstance(found, tuple | list) and found and np.ndim(found[0]):
            found = np.concatenate(found, -1)
        array = np.asarray(sorted(found) if isinstance(found, set | frozenset) else found)
    except ValueError:
        return None
    return array.ravel() if array.ndim and array.dtype.kind in "biuf" else None
