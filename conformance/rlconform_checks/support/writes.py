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
from .ledger import FILLS, Ledger, Write, spell

INDEX_KINDS = ("int", "negative", "slice", "list", "array", "mask", "tuple")
EVERYTHING = slice(None)


def indices(kind: str, shape: tuple[int, ...]) -> st.SearchStrategy[Any]:
    """Indices that address at least one row, and none twice."""
    size = shape[0]
    some = st.lists(st.integers(0, size - 1), min_size=1, max_size=3, unique=True)
    if kind == "tuple":
        paired = st.lists(
            st.tuples(*(st.integers(0, n - 1) for n in shape)), min_size=1, max_size=3, unique=True
        ).map(lambda cells: tuple(np.array(cells).T))
        return paired | st.tuples(*(indices("int", (n,)) | indices("slice", (n,)) for n in shape))
    strategies: dict[str, st.SearchStrategy[Any]] = {
        "int": st.integers(0, size - 1),
        "negative": st.integers(-size, -1),
        "slice": st.sampled_from(
            [
                slice(1, 3),
                slice(2),
                slice(1, None),
                slice(-2, None),
                slice(None, None, 2),
                EVERYTHING,
            ]
        ),
        "list": some,
        "array": some.map(np.array),
        "mask": some.map(lambda chosen: np.isin(np.arange(size), chosen)),
    }
    return strategies[kind]


def rows_at(ledger: Ledger, index: Any) -> Write:
    what = f"write rows at {spell(index)}"
    return Write(
        what, index, ledger.fresh_for(index), lambda rows: ledger.buffer.write(index, rows)
    )


def _keyed(ledger: Ledger, what: str, key: str, index: Any, call: Callable[[Any], None]) -> Write:
    return Write(what, index, ledger.fresh_for(index).select(key), lambda rows: call(rows[key]))


def key_at(ledger: Ledger, key: str, index: Any) -> Write:
    what = f"write {key} at {spell(index)}"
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


def explore_writes(make: Maker[Buffer], act: Callable[[Ledger, st.DataObject], bool]) -> None:
    """Mix `act` with extends, on a buffer of each fill. `act` returns False if it was refused."""
    refusals: list[Exception | None] = []

    # Each rule writes, since Hypothesis may switch a rule off for a whole run.
    class Writes(RuleBasedStateMachine):
        @initialize(data=st.data())
        def fill_and_write(self, data: st.DataObject) -> None:
            self.ledgers = [Ledger(make, fill) for fill in FILLS.values()]
            self.write(data)

        @rule(per_lane=st.integers(2, 3), data=st.data())  # an extend by one step is for COLL-7
        def extend_and_write(self, per_lane: int, data: st.DataObject) -> None:
            for ledger in self.ledgers:
                ledger.extend(per_lane)
            self.write(data)

        @rule(data=st.data())
        def write_again(self, data: st.DataObject) -> None:
            self.write(data)

        def write(self, data: st.DataObject) -> None:
            beat()
            for ledger in self.ledgers:
                refusals.append(None if act(ledger, data) else ledger.unsupported())

        def teardown(self) -> None:
            make.close()

    explore_states(Writes, examples=2, steps=3)
    if all(refusals) and (last := refusals[-1]):
        raise last
