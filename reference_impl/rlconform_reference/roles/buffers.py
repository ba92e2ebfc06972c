"""The buffer role."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pytest_rlconform.core.backend import Refusal, Role, Variant
from pytest_rlconform.core.roles import BufferPlan, Sample
from pytest_rlconform.core.roles.replay import Conventions, Draw, Offers, Saves, Spared
from pytest_rlconform.core.rows import Array, Rows
from pytest_rlconform.core.traits import Trait

from ..buffer import RingBuffer
from ..lean_buffer import LeanBuffer
from ..priorities import PrioritisedBuffer
from ..samplers import EpochBuffer, SliceBuffer
from . import Part

_REPLAY: set[Enum] = {
    *(Offers.LISTING, Offers.READ, Offers.DICTS, Offers.TEXT, Offers.SEED, Offers.OWN_GENERATOR),
    *(Offers.RESUMES, Offers.COUNTER, Saves.FILES, Saves.STATE, Saves.PICKLE),
}
_PLAIN = {Trait.TYPICAL, Trait.TEAMS, Trait.CHECKPOINT, Trait.SHARED}
_BAD_WRITE = Refusal((IndexError, ValueError), "", "a write must fit its place")


class BufferRole:
    keyed_write = "buffer.write_key(key, index, values)"

    def __init__(
        self, buffer: Any, lanes: int | None, conventions: Conventions, plan: BufferPlan
    ) -> None:
        self.plan, self.conventions = plan, conventions
        self.buffer = buffer(plan.length, lanes, plan.seed)

    def extend(self, rows: Rows) -> None:
        lanes = self.buffer.lanes
        self.buffer.extend(rows if lanes is None else rows.reshape(lanes, rows.size // lanes))

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        self.extend(rows)

    def count(self) -> int:
        return self.stored().size

    def stored(self) -> Rows:
        return self.contents().flat()

    def clear(self) -> None:
        self.buffer.clear()

    def written(self) -> int:
        return int(self.buffer.written)

    def seed_globals(self, seed: int) -> None:
        """The reference uses none."""

    def draw(self, count: int) -> Draw:
        rows, index = self.buffer.sample(count)
        weights = self.buffer.weights(index) if isinstance(self.buffer, PrioritisedBuffer) else None
        if not self.conventions.slice_length:
            return Draw(rows, index, weights)
        ends = np.arange(1, rows.size + 1) % rows.shape[1] == 0
        return Draw(rows.flat(), index, ends=ends)

    def prioritise(self, index: Any, priorities: Array) -> None:
        self.buffer.prioritise(index, priorities)

    def set_beta(self, beta: float) -> None:
        self.buffer.set_beta(beta)

    def set_alpha(self, alpha: float) -> None:
        self.buffer.alpha = alpha

    def save(self, way: Saves, folder: Path) -> Any:
        if way is Saves.FILES:
            self.buffer.save(folder / "buffer")
            return folder / "buffer"
        return self.buffer.state() if way is Saves.STATE else pickle.dumps(self.buffer)

    def load(self, way: Saves, saved: Any) -> None:
        if way is Saves.PICKLE:
            self.buffer = pickle.loads(saved)
        else:
            (self.buffer.load if way is Saves.FILES else self.buffer.restore)(saved)

    def contents(self) -> Rows:
        return self.read(slice(None))

    def read(self, index: Any) -> Rows:
        rows: Rows = self.buffer.read(index)
        return rows

    def sample(self, count: int) -> Sample:
        return Sample(*self.buffer.sample(count))

    def write(self, index: Any, rows: Rows) -> None:
        self.buffer[index] = rows

    def write_key(self, key: str, index: Any, values: Array) -> None:
        self.buffer.write_key(key, index, values)

    def assign_column(self, key: str, values: Array) -> None:
        self.buffer[key] = values

    def update_columns(self, rows: Rows) -> None:
        self.buffer.update(slice(None), rows.columns)

    def write_index_then_key(self, index: Any, key: str, values: Array, *, in_place: bool) -> None:
        if in_place:
            self.buffer[index][key][...] = values
        else:
            self.buffer[index][key] = values

    def write_key_then_index(self, key: str, index: Any, values: Array) -> None:
        self.buffer[key][index] = values

    def restored(self) -> BufferRole:
        fresh = BufferRole(type(self.buffer), self.buffer.lanes, self.conventions, self.plan)
        with tempfile.TemporaryDirectory() as folder:
            fresh.load(Saves.FILES, self.save(Saves.FILES, Path(folder)))
        return fresh

    def share(self) -> None:
        self.buffer.share()


def variants(part: Part) -> Iterator[Variant]:
    def variant(
        name: str, buffer: type, lanes: int | None, traits: set[Any], **declared: Any
    ) -> Variant:
        conventions = Conventions(**declared)
        build = partial(BufferRole, part(buffer), lanes, conventions)
        traits = traits | _REPLAY | conventions.traits
        return Variant(name, Role.BUFFER, build, traits, lanes or 1, [_BAD_WRITE])

    sampler = {Spared.WRITES, Spared.STORAGE, Spared.SAVING}
    priorities = sampler | {Offers.PRIORITIES, Offers.NEW_ALPHA}
    exponents = {"alpha": PrioritisedBuffer.alpha, "beta": PrioritisedBuffer.beta}
    slices = {"slice_length": SliceBuffer.steps, "skips_short": True}
    yield variant("ring-rank1", RingBuffer, None, _PLAIN)
    yield variant("ring-rank2", RingBuffer, 3, _PLAIN)
    yield variant("epochs", EpochBuffer, None, sampler | {Offers.EPOCHS})
    yield variant("slices", SliceBuffer, None, sampler | {Offers.EPISODE_IDS}, **slices)
    yield variant(
        "prioritised-rank1", PrioritisedBuffer, None, priorities | {Trait.TYPICAL}, **exponents
    )
    yield variant("prioritised-rank2", PrioritisedBuffer, 3, priorities, **exponents)
    yield variant("lean", LeanBuffer, None, {Spared.WRITES, Spared.SAMPLER, Offers.LEAN})
