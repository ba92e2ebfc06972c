"""Drives a replay buffer and its model together."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Violation, arrived, require
from pytest_rlconform.core.probe import VARIED, Episode
from pytest_rlconform.core.progress import beat
from pytest_rlconform.core.roles import BufferPlan
from pytest_rlconform.core.roles.replay import Draw, Offers, Replay, Saves
from pytest_rlconform.core.rows import Array, Rows

from . import samples
from .pickling import pickling
from .ring_model import RingModel, Window
from .supply import supply_for

LENGTH = 10
FILLS = {"part-full": 7, "full": LENGTH, "wrapped": LENGTH + 3}
ROOMY = (Episode(5), Episode(4, terminated=False, truncated=True), Episode(6, truncated=True))
EVERY_COLUMN = ("",)
_SAMPLE = 128
# Draws after which a row counts as never sampled. One whose chance is 1 in 150 is missed with
# probability below 1e-11.
_PATIENCE = 4_000


class Drawn(NamedTuple):
    draw: Draw
    numbers: Array
    slices: list[Window]  # of one row each, unless the buffer samples slices


class Checkpoint(NamedTuple):
    way: Saves
    saved: Any
    folder: Path
    source: Tracker  # as it was then


class Tracker:
    """`fill` is the number of steps to start with, in each lane. `columns` are those to judge: by
    default all, but for a lean layout's observations, which are for RING-7 and END-4."""

    judges_short = False  # what becomes of short episodes, which is for RING-6

    def __init__(
        self,
        make: Maker[Replay],
        fill: int = 0,
        *,
        script: tuple[Episode, ...] | None = None,
        columns: Sequence[str] | None = None,
        length: int = LENGTH,
        **plan: Any,
    ) -> None:
        self.make, self.plan = make, BufferPlan(length, **plan)
        self.buffer = make(self.plan)
        self.conventions = self.buffer.conventions
        script = script or (ROOMY if make.has(Offers.WINDOWS) else VARIED)
        supply = supply_for(make.size, script, self.plan.form, self.plan.action)
        self.model = RingModel(supply, make.size, length, self.conventions)
        only_lean = make.has(Offers.LEAN) and not make.has(Offers.WINDOWS)
        self.columns = columns or (("action", "reward") if only_lean else EVERY_COLUMN)
        self.history = [f"capacity {length}" + f" in each of {make.size} lanes" * (make.size > 1)]
        for done in range(0, fill, length):
            self.extend(min(length, fill - done))

    @property
    def story(self) -> str:
        return "; ".join(self.history)

    def fresh(self, steps: int, verb: str, lanes: Iterable[int] | None = None) -> Rows:
        """The next rows of each lane, which the model takes for stored."""
        self.history.append(f"{verb} {steps}")
        numbers = self.model.take(range(self.make.size) if lanes is None else lanes, steps)
        return self.model.supply.given(numbers, self.conventions.given_frames)

    def extend(self, steps: int) -> None:
        self.buffer.extend(self.fresh(steps, "extend by"))

    def merge(self, steps: int) -> None:
        self.buffer.merge(self.fresh(steps, "take from another buffer"))

    def add(self, steps: int = 1, lanes: Sequence[int] | None = None) -> None:
        chosen, before = lanes or range(self.make.size), len(self.history)
        for _ in range(steps):
            self.buffer.add(self.fresh(1, "", chosen), chosen)
        self.history[before:] = [f"add {steps} singly" + f" to lanes {lanes}" * bool(lanes)]

    def clear(self) -> None:
        self.history.append("clear")
        self.model.clear()
        self.buffer.clear()

    def set_beta(self, beta: float) -> None:
        self.history.append(f"set beta to {beta}")
        self.model.beta = beta
        self.buffer.set_beta(beta)

    def save(self, way: Saves, folder: Path | None = None) -> Checkpoint:
        folder = folder or Path(tempfile.mkdtemp(dir=self.make.rig.folder))
        with pickling(self.story):
            saved = self.buffer.save(way, folder)
        then = copy(self)
        then.model, then.history = self.model.copy(), [*self.history, f"save ({way.name.lower()})"]
        return Checkpoint(way, saved, folder, then)

    def restored(self, checkpoint: Checkpoint, *, used: int = 0) -> Tracker:
        """A new buffer that loaded the checkpoint, after `used` steps that the source never had."""
        restored, source = copy(checkpoint.source), checkpoint.source.model
        restored.buffer = self.make(replace(self.plan, seed=self.plan.seed + 1))
        restored.model, restored.history = source.copy(), []
        if used:
            restored.model.clear()
            restored.model.cursors = [cursor + 3 * LENGTH for cursor in source.cursors]
            restored.extend(used)
            restored.draw(2)
        if used and self.conventions.appends_on_load:
            restored.model.append(source.held)
        else:
            restored.model = source.copy()
        restored.history = [
            *checkpoint.source.history,
            f"load into a {'used' if used else 'new'} one",
        ]
        restored.buffer.load(checkpoint.way, checkpoint.saved)
        return restored

    def resumed(self, way: Saves, *, used: int = 0) -> Tracker:
        return self.restored(self.save(way), used=used)

    def judge_values(self, rows: Rows, numbers: Array, where: str, cuts: Any = False) -> None:
        expected = self.model.expected(numbers)
        expected |= {"truncated": expected["truncated"] | cuts}
        expected = samples.as_declared(expected, self.model, self.plan.normaliser)
        samples.judge_columns(rows, expected.select(*self.columns), numbers, self.model, where)

    def judge_draw(self, draw: Draw) -> Drawn:
        model, conventions, where = self.model, self.conventions, f"{self.story}; a sample"
        require(draw.rows.size, "wrong-count", f"{where} is empty")
        scale = self.plan.normaliser.scale if self.plan.normaliser else 1
        numbers = samples.numbers_in(draw.rows, model, where, scale)
        slices: list[Window] = [(number,) for number in numbers.tolist()]
        if conventions.slice_length:
            samples.judge_membership(numbers, set(model.held), model, where)
            slices = samples.slices_in(numbers, draw.ends, where)
            samples.judge_slices(slices, model, where)
            if self.judges_short or not conventions.shortest_slice:
                samples.judge_lengths(slices, model, where)
        else:
            allowed = model.since_clear if conventions.runs_ahead else model.eligible
            if conventions.skips_short and not self.judges_short:
                allowed = set(model.held)
            samples.judge_membership(numbers, allowed, model, where)
        self.judge_values(draw.rows, numbers, where, conventions.marks_cuts and draw.ends)
        return Drawn(draw, numbers, slices)

    def draw(self, count: int = 0) -> Drawn:
        beat()
        arrived(self.model.eligible, "a row can be sampled")
        count = self.conventions.batch or count or _SAMPLE // (self.conventions.slice_length or 1)
        drawn = self.judge_draw(self.buffer.draw(count))
        size = len(drawn.slices)
        require(
            size == count or (size < count and self.make.has(Offers.EPOCHS)),
            "wrong-count",
            f"{self.story}; a sample of {count} has {size}",
        )
        return drawn

    def draws_until(
        self, wanted: Iterable[Window], seen: Callable[[Drawn], Iterable[Window]], what: str
    ) -> Iterator[Drawn]:
        """Sample until all that is wanted was seen, and enough to meet what should not be there."""
        missing, total = set(wanted), 0
        while (missing and total < _PATIENCE) or total < _SAMPLE // 4:
            drawn = self.draw()
            missing -= set(seen(drawn))
            total += len(drawn.slices)
            yield drawn
        if missing:
            first = self.model.supply.name(min(missing)[0])
            start = "the slice from " * (what == "slice")
            message = f"{self.story}: {start}{first} is in none of {_PATIENCE} draws"
            raise Violation(f"unsampled:{what}", message)

    def draws_of_every_row(self) -> Iterator[Drawn]:
        return self.draws_until(zip(self.model.eligible), lambda d: zip(d.numbers.tolist()), "row")

    def judge_samples(self) -> None:
        """Every eligible row is sampled, as it was added, and no other."""
        if self.model.eligible:
            list(self.draws_of_every_row())

    def judge_every_slice(self) -> None:
        wanted = self.model.full_slices if self.conventions.slice_length else ()
        list(self.draws_until(wanted, lambda drawn: drawn.slices, "slice"))

    def judge_listing(self, rows: Rows) -> None:
        model, where = self.model, f"{self.story}; the buffer"
        numbers = samples.numbers_in(rows, model, where)
        samples.judge_membership(numbers, set(model.held), model, where)
        due = set(model.held) if self.conventions.slice_length else model.eligible
        if lost := due - set(numbers.tolist()):
            raise Violation("lost:row", f"{where} lacks {model.supply.name(min(lost))}")
        require(len(set(numbers)) == len(numbers), "doubled:row", f"{where} has a row twice")
        self.judge_values(rows, numbers, where)

    def judge_stored(self) -> None:
        """By a listing where the library gives one, and otherwise by samples."""
        if not self.make.has(Offers.LISTING):
            self.judge_samples()
        elif self.model.eligible:
            self.judge_listing(self.buffer.stored())
        count, held = self.buffer.count(), len(self.model.held)
        require(count == held, "wrong-count", f"{self.story}: it counts {count} rows, not {held}")

    def judge(self) -> None:
        self.judge_stored()
        if self.make.has(Offers.LISTING):
            self.judge_samples()
