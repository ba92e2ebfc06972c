"""A buffer beside a plain NumPy model of it."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from pytest_rlconform.core import probe as probes
from pytest_rlconform.core.compare import assert_same_layout, same_values, show
from pytest_rlconform.core.forms import Form, Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Unsupported, Violation, require
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles import Buffer, BufferPlan
from pytest_rlconform.core.rows import Rows

FORM = Form("arm", {"stamp": Leaf(), "arm.angles": Leaf(shape=(2,))})
IDENTITY = "observation.stamp"
KEYS = {"flat": "reward", "nested": "observation.arm.angles"}
LENGTH = 6
# Part-full is also square for three lanes, where a transposed index stays in bounds.
FILLS = {"part-full": 3, "full": LENGTH, "wrapped": LENGTH + 2}
_SUPPLY = 512

Result = Literal["lands", "is lost", "raises"]


class Write(NamedTuple):
    """A call that should put `change` at `index`."""

    what: str
    index: Any
    change: Rows
    call: Callable[[Rows], None]


@cache
def _supply() -> Rows:
    rows = probes.rows(_SUPPLY, Probe(form=FORM, script=(Episode(3), Episode(5))))
    return rows | {"reward": np.arange(1.0, _SUPPLY + 1)}  # so that every write changes something


def spell(index: Any) -> str:
    if isinstance(index, tuple):
        return f"({', '.join(map(spell, index))}{',' * (len(index) == 1)})"
    if isinstance(index, slice):
        bounds = (
            "" if bound is None else str(bound) for bound in (index.start, index.stop, index.step)
        )
        return ":".join(bounds).removesuffix(":")
    return f"array({index.tolist()})" if hasattr(index, "tolist") else repr(index)


def identities(rows: Rows) -> list[tuple[float, ...]]:
    return [tuple(stamp) for stamp in rows.flat()[IDENTITY].tolist()]


class Ledger:
    """Where a row lands when it is added is not judged here: the model follows the buffer."""

    def __init__(self, make: Maker[Buffer], fill: int) -> None:
        self.make, self.buffer = make, make(BufferPlan(LENGTH, FORM))
        self.used = 0
        self.history: list[str] = []
        self.refusal: BaseException | None = None
        self.extend(min(fill, LENGTH))
        if fill > LENGTH:
            self.extend(fill - LENGTH)

    def fresh(self, shape: tuple[int, ...]) -> Rows:
        """Rows unlike any that the buffer has held lately."""
        count = math.prod(shape)
        self.used += count
        return _supply().at(np.arange(self.used - count, self.used) % _SUPPLY).reshape(*shape)

    def fresh_for(self, index: Any) -> Rows:
        return self.fresh(self.model.at(index).shape)

    def extend(self, per_lane: int) -> None:
        rows = self.fresh((per_lane * self.make.size,))
        self.history.append(f"extend {rows.size} rows")
        self.buffer.extend(rows)
        self.model = self.buffer.contents().copy()
        missing = sorted(rows.columns.keys() - self.model.columns.keys())
        require(not missing, "missing-key", f"{self.story}: the buffer lacks {missing}")
        stored = set(identities(self.model))
        require(
            stored.issuperset(identities(rows)), "lost:row", f"{self.story}: some are not stored"
        )

    @property
    def story(self) -> str:
        return "; ".join(self.history)

    def attempt(self, write: Write) -> Result:
        """A write that changes the buffer in any other way than asked is a violation."""
        self.history.append(write.what)
        before, expected = self.model, self.model.copy()
        for key, values in write.change.columns.items():
            expected[key][write.index] = values
        with self.make.may_refuse() as attempt:
            write.call(write.change.copy())  # a list storage keeps the very arrays that it is given
        self.model = self.buffer.contents().copy()
        if attempt.refusal:
            self.refusal = attempt.refusal
            return "raises"
        if same_values(self.model, before):
            return "is lost"
        self.judge(self.model, expected, before)
        return "lands"

    def must_land(self, write: Write) -> bool:
        """False if the write was refused."""
        result = self.attempt(write)
        require(
            result != "is lost", "lost:write", f"{self.story}: nothing changed and nothing raised"
        )
        return result == "lands"

    def unsupported(self) -> Unsupported:
        return Unsupported(f"every such write raises: {self.refusal!r:.150}")

    def judge(self, got: Rows, expected: Rows, before: Rows) -> None:
        message = f"{self.story}: the buffer has shape {got.shape}, expected {expected.shape}"
        require(got.shape == expected.shape, "wrong-count", message)
        assert_same_layout(got.columns, expected.columns, self.story)
        if same_values(got, expected):
            return
        for at in np.ndindex(got.shape):
            for key in expected.columns:
                actual, wanted, old = got[key][at], expected[key][at], before[key][at]
                if not np.array_equal(actual, wanted):
                    kind = "lost" if np.array_equal(actual, old) else "wrong"
                    raise Violation(
                        "stray:write" if np.array_equal(wanted, old) else f"{kind}:write",
                        f"{self.story}: row {list(at)} has {key} {show(actual)}, expected "
                        f"{show(wanted)}; it was {show(old)}",
                    )
