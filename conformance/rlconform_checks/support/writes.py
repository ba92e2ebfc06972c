"""The ways to spell a write, the kinds of index, and the state machine that mixes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.progress import beat
from pytest_rlconform.core.roles import Buffer

from .explore import explore_states
from .ledger import FILLS, LENGTH, Ledger, Write, spell

INDEX_KINDS = ("int", "negative", "slice", "list", "array", "mask", "tuple")
EVERYTHING = slice(None)


_SLICES = [slice(1, 3), slice(2), slice(1, None), slice(-2, None), slice(None, None, 2), EVERYTHING]


def landmarks(kind: str, shape: tuple[int, ...]) -> list[Any]:
    """Indices that every run tries, so that a plain fault does not depend on a lucky draw."""
    size, some = shape[0], [2, 0]
    by_kind: dict[str, list[Any]] = {
        "int": [0, size - 1],
        "negative": [-1, -size],
        "slice": [slice(1, 3), slice(-2, None), slice(None, None, 2)],
        "list": [some],
        "array": [np.array(some)],
        "mask": [np.isin(np.arange(size), some)],
        "tuple": [
            (np.array(some), np.array([1, 2]))[: len(shape)],
            (slice(-2, None), 1)[: len(shape)],
        ],
    }
    return by_kind[kind]


def indices(kind: str, shape: tuple[int, ...]) -> st.SearchStrategy[Any]:
    """Indices that address at least one row, and none twice."""
    size = shape[0]
    some = st.lists(st.integers(0, size - 1), min_size=1, max_size=3, unique=True)
    if kind == "tuple":
        cell = st.tuples(*(st.integers(0, n - 1) for n in shape))
        cells = st.lists(cell, min_size=1, max_size=3, unique=True)
        per_axis = st.tuples(*(indices("int", (n,)) | indices("slice", (n,)) for n in shape))
        return cells.map(lambda chosen: tuple(np.array(chosen).T)) | per_axis
    by_kind: dict[str, st.SearchStrategy[Any]] = {
        "int": st.integers(0, size - 1),
        "negative": st.integers(-size, -1),
        "slice": st.sampled_from(_SLICES),
        "list": some,
        "array": some.map(np.array),
        "mask": some.map(lambda chosen: np.isin(np.arange(size), chosen)),
    }
    return by_kind[kind]


def rows_at(ledger: Ledger, index: Any) -> Write:
    what = f"write rows at [{spell(index)}]"
    return Write(
        what, index, ledger.fresh_for(index), lambda rows: ledger.buffer.write(index, rows)
    )


def _keyed(ledger: Ledger, what: str, key: str, index: Any, call: Callable[[Any], None]) -> Write:
    return Write(what, index, ledger.fresh_for(index).select(key), lambda rows: call(rows[key]))


def key_at(ledger: Ledger, key: str, index: Any) -> Write:
    what = f"write {key} at [{spell(index)}]"
    return _keyed(
        ledger, what, key, index, lambda values: ledger.buffer.write_key(key, index, values)
    )


def assign_column(ledger: Ledger, key: str) -> Write:
    what = f"buffer[{key!r}] = values"
    return _keyed(
        ledger, what, key, EVERYTHING, lambda values: ledger.buffer.assign_column(key, values)
    )


def update_column(ledger: Ledger, key: str) -> Write:
    change = ledger.fresh_for(EVERYTHING).select(key)
    return Write(f"update the column {key}", EVERYTHING, change, ledger.buffer.update_columns)


CHAINS = {
    "index-key": "buffer[{index}][{key!r}] = values",
    "index-key-in-place": "buffer[{index}][{key!r}] overwritten in place",
    "key-index": "buffer[{key!r}][{index}] = values",
}


def chained(ledger: Ledger, chain: str, key: str, index: Any) -> Write:
    def call(values: Any) -> None:
        if chain == "key-index":
            ledger.buffer.write_key_then_index(key, index, values)
        else:
            ledger.buffer.write_index_then_key(index, key, values, in_place=chain != "index-key")

    return _keyed(ledger, CHAINS[chain].format(index=spell(index), key=key), key, index, call)


def explore_writes(make: Maker[Buffer], kind: str, act: Callable[[Ledger, Any], bool]) -> None:
    """Call `act` with indices of one kind: at the landmarks of each fill, and then mixed with
    extends by a state machine. `act` returns False if it was refused."""
    refusals: list[Exception | None] = []

    def write(ledger: Ledger, index: Any) -> None:
        beat()
        refusals.append(None if act(ledger, index) else ledger.unsupported())

    # Each rule writes, since Hypothesis may switch a rule off for a whole run.
    class Writes(RuleBasedStateMachine):
        @initialize(fill=st.sampled_from([3, 4, LENGTH, LENGTH + 3]))
        def begin(self, fill: int) -> None:
            self.ledger = Ledger(make, fill)

        @rule(per_lane=st.integers(2, 3), data=st.data())  # an extend by one step is for COLL-7
        def extend_and_write(self, per_lane: int, data: st.DataObject) -> None:
            self.ledger.extend(per_lane)
            self.write(data)

        @rule(data=st.data())
        def write(self, data: st.DataObject) -> None:
            write(self.ledger, data.draw(indices(kind, self.ledger.model.shape)))

        def teardown(self) -> None:
            make.close()

    for fill in FILLS.values():
        ledger = Ledger(make, fill)
        for index in landmarks(kind, ledger.model.shape):
            write(ledger, index)
    explore_states(Writes, examples=3, steps=4)
    if all(refusals) and (last := refusals[-1]):
        raise last
