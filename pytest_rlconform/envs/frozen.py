"""Snapshots of whatever an env returns, which compare with `==` at the speed of bytes.

A dict stays a dict and a scalar stays itself. An array becomes (kind, dtype, shape, bytes), and a
sequence (type, items).
"""

import dataclasses
import datetime
import enum
import numbers
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..core.rows import Array

Frozen = Any
Path = tuple[Any, ...]

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, *np.sctypeDict.values()})
_ARRAY = np.ndarray
_PRINTABLE = (enum.Enum, numbers.Number, datetime.date, datetime.timedelta, str)


@dataclasses.dataclass
class Opaque:
    """An object that is not data. Only its type is compared, and what it plainly holds."""

    name: str
    state: Frozen = dataclasses.field(default=None, repr=False)
    value: Any = dataclasses.field(default=None, compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Opaque, (self.name, self.state)


ABSENT = Opaque("absent")


@dataclasses.dataclass
class View:
    """Stands for a container that must be read anew at each snapshot."""

    read: Callable[[], Any]


def freeze(value: Any) -> Frozen:
    kind = type(value)
    if kind is _ARRAY and not (dtype := value.dtype).hasobject:
        return "ndarray", dtype, value.shape, value.tobytes()
    if kind is not dict:
        return value if kind in ATOMS else _freeze_rarer(value)
    frozen = value.copy()
    for key, item in value.items():
        if type(item) not in ATOMS:
            frozen[key] = freeze(item)
    return frozen


def _freeze_rarer(value: Any) -> Frozen:
    kind = type(value)
    if kind is View:
        return freeze(value.read())
    if kind is list or kind is tuple:
        return kind, list(map(freeze, value))
    if hasattr(kind, "untyped_storage"):  # a tensor
        is_half = value.element_size() == 2 and "bfloat" in str(value.dtype)
        array = (value.float() if is_half else value).numpy(force=True)
        return "Tensor", array.dtype, array.shape, array.tobytes()
    if isinstance(value, Mapping):
        return freeze(dict(value))
    if isinstance(value, tuple | list | deque):
        # A user's own subclass might not be importable where a snapshot is sent.
        known = kind if kind.__module__.startswith("gymnasium") else list
        plain = tuple if known is list and isinstance(value, tuple) else known
        return plain, list(map(freeze, value))
    if isinstance(value, set | frozenset):
        return Opaque("set", sorted(map(repr, value)), value)
    if hasattr(kind, "__array__"):
        array = np.asarray(value)
        if array.dtype.hasobject:
            return freeze(array.tolist())
        return "ndarray" if isinstance(value, np.ndarray) else kind.__name__, *freeze(array)[1:]
    if dataclasses.is_dataclass(kind):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
        return Opaque(kind.__name__, freeze(fields), value)
    return Opaque(kind.__name__, repr(value) if isinstance(value, _PRINTABLE) else None, value)


def is_array(frozen: Frozen) -> bool:
    return type(frozen) is tuple and len(frozen) == 4


def is_sequence(frozen: Frozen) -> bool:
    return type(frozen) is tuple and len(frozen) == 2


def thaw(frozen: Frozen) -> Any:
    if type(frozen) is dict:
        return {key: thaw(item) for key, item in frozen.items()}
    if is_array(frozen):
        return np.frombuffer(frozen[3], frozen[1]).reshape(frozen[2]).copy()
    if is_sequence(frozen):
        kind, items = frozen
        return getattr(kind, "_make", kind)(map(thaw, items))
    return frozen.value if type(frozen) is Opaque and frozen.value is not None else frozen


def type_name(frozen: Frozen) -> str:
    if type(frozen) is tuple:
        return str(getattr(frozen[0], "__name__", frozen[0]))
    return frozen.name if type(frozen) is Opaque else type(frozen).__name__


def weight(frozen: Frozen) -> int:
    """Roughly its bytes."""
    if is_array(frozen):
        return 200 + len(frozen[3])
    items = frozen.values() if type(frozen) is dict else frozen[1] if is_sequence(frozen) else ()
    return 60 + sum(map(weight, items))


def same(first: Frozen, second: Frozen) -> bool:
    """Quick and strict. NaN may count as different, which `differences` then puts right."""
    try:
        return (first == second) is True
    except (ValueError, TypeError):  # NumPy tried to broadcast a scalar over a snapshot
        return False


def show(value: Any) -> str:
    if value is ABSENT:
        return "absent"
    if isinstance(value, np.ndarray | np.generic):
        text = str(value) if value.ndim == 0 else np.array2string(np.asarray(value), threshold=8)
    else:
        text = repr(value)
    text = " ".join(text.split())
    return text if len(text) <= 80 else text[:77] + "..."


def subscript(index: tuple[int, ...]) -> str:
    return f"[{', '.join(map(str, index))}]" if index else ""


def first_true(flags: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(flags), flags.shape)))


@dataclasses.dataclass
class Difference:
    path: Path
    first: Any
    second: Any

    @property
    def is_numeric(self) -> bool:
        sides = self.first, self.second
        return (
            all(isinstance(side, np.ndarray) and side.dtype.kind in "biuf" for side in sides)
            and self.first.shape == self.second.shape
        )

    def beyond(self, tolerance: float) -> Array:
        """Which elements differ. The tolerance is absolute and relative, and for floats alone."""
        if not self.is_numeric:  # NaT, like NaN, is not equal to itself
            scalars = isinstance(self.first, np.generic) and isinstance(self.second, np.generic)
            return np.array(not scalars or repr(self.first) != repr(self.second))
        if "f" not in (self.first.dtype.kind, self.second.dtype.kind):
            return np.asarray(self.first != self.second)
        close = np.isclose(self.first, self.second, tolerance, tolerance, equal_nan=True)
        return np.asarray(~close)

    def shown(self, elements: Array) -> tuple[str, str, str]:
        """The first differing element's index, and its two values."""
        if not self.is_numeric:
            return "", show(self.first), show(self.second)
        index = first_true(elements)
        return subscript(index), show(self.first[index]), show(self.second[index])


def _comparable(frozen: Frozen) -> Any:
    value = thaw(frozen)
    return np.asarray(value) if isinstance(value, int | float | np.number | np.bool_) else value


def differences(
    first: Frozen, second: Frozen, path: Path = (), skip: Callable[[Path], bool] | None = None
) -> Iterator[Difference]:
    if same(first, second) or (skip and path and skip(path)):
        return
    if type(first) is type(second) is dict:
        for key in first | second:
            yield from differences(
                first.get(key, ABSENT), second.get(key, ABSENT), (*path, key), skip
            )
    elif is_sequence(first) and is_sequence(second) and len(first[1]) == len(second[1]):
        for position, pair in enumerate(zip(first[1], second[1], strict=True)):
            yield from differences(*pair, (*path, position), skip)
    else:
        difference = Difference(path, _comparable(first), _comparable(second))
        if difference.beyond(0).any():
            yield difference


def dotted(path: Path) -> str:
    return ".".join(map(str, path))
