"""One key's values over a batch of calls, judged at once."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, repeat
from operator import eq, is_not, itemgetter
from typing import Any

import numpy as np

from ..core.rows import Array
from .faults import Fault
from .frozen import (
    ABSENT,
    ATOMS,
    Frozen,
    Opaque,
    Path,
    dotted,
    first_true,
    is_array,
    is_sequence,
    show,
    subscript,
    thaw,
    type_name,
)
from .source import expression

_LAYOUT = itemgetter(0, 1, 2)


def _layout_of(value: Frozen) -> Any:
    if is_array(value):
        return _LAYOUT(value)
    return value[0] if type(value) is tuple else type(value)


@dataclass
class Column:
    path: Path
    values: Sequence[Frozen]
    at: Sequence[int]  # each value's call
    check: str = ""
    types: set[type] = field(default_factory=set)  # of the values

    def __post_init__(self) -> None:
        self.types = self.types or set(map(type, self.values))
        self._parts: dict[Any, Column] = {}

    @staticmethod
    def of_parts(parts: Sequence[Column], at: Sequence[int]) -> Column:
        """Frames that are taken apart already. Only their keys can be asked for."""
        whole = Column((), (), at)
        whole._parts = {part.path[0]: part for part in parts}
        return whole

    @property
    def name(self) -> str:
        return dotted(self.path)

    @property
    def code(self) -> str:
        return expression(self.path)

    def __getitem__(self, key: Any) -> Column:
        """From those values that have the key. All are dicts."""
        if key not in self._parts:
            values, at = list(map(dict.get, self.values, repeat(key), repeat(ABSENT))), self.at
            if Opaque in (types := set(map(type, values))):
                present = list(map(is_not, values, repeat(ABSENT)))
                values, at = list(compress(values, present)), list(compress(at, present))
                types = set(map(type, values))
            self._parts[key] = Column((*self.path, key), values, at, types=types)
        return self._parts[key]

    def where(self, holds: Callable[[Frozen], object]) -> Column:
        return self._only(list(map(holds, self.values)))

    def _only(self, kept: Sequence[object]) -> Column:
        values, at = list(compress(self.values, kept)), list(compress(self.at, kept))
        return Column(self.path, values, at, self.check)

    def by_position(self) -> Column:
        """Those values that are sequences, each as a dict."""
        listed = self.where(is_sequence)
        return Column(
            self.path, [dict(enumerate(v[1])) for v in listed.values], listed.at, self.check
        )

    def checked_by(self, check: str) -> Column:
        return replace(self, check=check)

    def fault(self, rule: str, kind: str, said: str, position: int = 0, **more: Any) -> Fault:
        message = self.name + ("" if said[0] in " [" else " ") + said
        return Fault(rule, kind, message, self.at[position], self.path, check=self.check, **more)

    def layouts(self) -> Iterator[tuple[str, Column, Array | None]]:
        """Values of one type, dtype and shape: the type's name, and as one array if numeric."""
        keys: list[Any] = list(self.types)
        if self.types == {tuple} and set(map(len, self.values)) == {4}:
            keys = list(map(_LAYOUT, self.values))
        elif tuple in self.types:
            keys = list(map(_layout_of, self.values))
        elif len(self.types) > 1:
            keys = list(map(type, self.values))
        distinct = keys[:1] if keys and keys.count(keys[0]) == len(keys) else dict.fromkeys(keys)
        for layout in distinct:
            alike = self
            if len(distinct) > 1:
                alike = self._only(list(map(eq, keys, repeat(layout))))
            data = None
            if type(layout) is tuple:
                joined = b"".join(map(itemgetter(3), alike.values))
                data = np.frombuffer(joined, layout[1]).reshape(len(alike.values), *layout[2])
            elif layout in ATOMS:
                data = np.array(alike.values, layout if layout in (bool, float) else None)
            numeric = data is not None and data.dtype.kind in "biuf"
            yield type_name(alike.values[0]), alike, data if numeric else None

    def wrong_type(self, rule: str, wanted: str, **more: Any) -> Fault:
        value = self.values[0]
        said = f"is of type {type_name(value)} ({show(thaw(value))}), not {wanted}"
        return self.fault(rule, "wrong-type", said, **more)

    def judge_keys(
        self, rule: str, required: Collection[Any], allowed: Collection[Any]
    ) -> Iterator[Fault]:
        """All values are dicts."""
        keys = [tuple(value) for value in self.values]
        for found in dict.fromkeys(keys):
            where = self.at[keys.index(found)]
            missing = [(key, "missing-key", "is missing") for key in required if key not in found]
            extra = [(key, "extra-key", "is not declared") for key in found if key not in allowed]
            for key, kind, said in missing + extra:
                path = (*self.path, key)
                yield Fault(rule, kind, f"{dotted(path)} {said}", where, path, check=self.check)

    def judge_range(self, rule: str, data: Array, low: Any, high: Any) -> Iterator[Fault]:
        """Finite, and within the bounds where there are any."""
        if data.dtype.kind == "f" and not (finite := np.isfinite(data)).all():
            inside = (data >= (-np.inf if low is None else low)) & (
                data <= (np.inf if high is None else high)
            )
            forbidden = ~finite & ~inside if rule == "ENV-3" else ~finite
            position, *index = first_true(forbidden if forbidden.any() else ~finite)
            said = f"{subscript(tuple(index))} is {data[position, ...][tuple(index)]}"
            judged = self.checked_by(f"np.isfinite(np.asarray({self.code})).all()")
            yield judged.fault("ENV-5", "not-finite", said, position, soft=not forbidden.any())
            data = np.where(finite, data, np.nan)
        sides = (
            ("below", low, np.less, np.min, np.max),
            ("above", high, np.greater, np.max, np.min),
        )
        for side, bound, passes, furthest, tightest in sides:
            if bound is None or not data.size:
                continue
            # One pass with no temporary array clears most batches, images above all.
            if data.dtype.kind != "f" and not passes(furthest(data), tightest(bound)):
                continue
            if (outside := passes(data, bound)).any():
                position, *index = first_true(outside)
                element = tuple(index)
                limit = np.broadcast_to(bound, data.shape[1:])[element]
                value = data[position, ...][element]
                said = f"{subscript(element)} is {value!s}, {side} its bound of {limit!s}"
                yield self.fault(rule, f"{side}-bound", said, position)
