"""`RandomMemory` in the buffer role."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from skrl.memories.torch import RandomMemory

from pytest_rlconform import Role, Rows, Trait, Variant
from pytest_rlconform.roles import BufferPlan, Conventions, Draw, Offers, Sample, Saves, Spared


class Memory:
    conventions = Conventions(lacks=("next_info.tag",))

    def __init__(self, memory_class: Any, lanes: int, plan: BufferPlan) -> None:
        self.seed_globals(plan.seed)
        self.columns = plan.columns
        self.memory = memory_class(
            memory_size=plan.length, num_envs=lanes, device="cpu", replacement=True
        )
        for name, leaf in self.columns.items():  # a memory holds each value as a vector
            self.memory.create_tensor(name, size=leaf.size, dtype=getattr(torch, leaf.dtype))

    def add(self, rows: Rows, lanes: Sequence[int] = ()) -> None:
        tensors = {
            name: torch.as_tensor(rows[name]).reshape(rows.size, -1) for name in self.columns
        }
        self.memory.add_samples(**tensors)

    def extend(self, rows: Rows) -> None:
        lanes = self.memory.num_envs
        by_lane = rows.reshape(lanes, rows.size // lanes)
        for step in range(rows.size // lanes):
            self.add(by_lane.at((slice(None), step)))

    def count(self) -> int:
        return len(self.memory)

    def clear(self) -> None:
        self.memory.reset()

    def seed_globals(self, seed: int) -> None:
        torch.manual_seed(seed)

    def read(self, index: Any) -> Rows:
        return self._rows(self.memory.sample_by_index(list(self.columns), indexes=index))

    def stored(self) -> Rows:
        return self.read(torch.arange(self.count()))

    def sample(self, count: int) -> Sample:
        rows = self._rows(self.memory.sample(list(self.columns), batch_size=count))
        return Sample(rows, self.memory.get_sampling_indexes())

    def draw(self, count: int) -> Draw:
        return Draw(*self.sample(count))

    def save(self, way: Saves, folder: Path) -> Path:
        self.memory.save(str(folder))
        return max(folder.rglob("*.pt"))  # files are named by the time

    def load(self, way: Saves, saved: Path) -> None:
        self.memory.load(str(saved))

    def _rows(self, batches: list[list[torch.Tensor]]) -> Rows:
        (tensors,) = batches
        count, columns = len(tensors[0]), zip(self.columns.items(), tensors, strict=True)
        return Rows({k: t.numpy().reshape(count, *leaf.shape) for (k, leaf), t in columns}, [count])


class Bulk(Memory):
    """A memory for one env takes several steps in one call."""

    def extend(self, rows: Rows) -> None:
        self.add(rows)


def _variant(name: str, adapter: type[Memory], lanes: int, *traits: Any) -> Variant:
    common = {Offers.REPLAY, Offers.LISTING, Spared.WRITES}
    build = partial(adapter, RandomMemory, lanes)  # where a user's subclass can take its place
    return Variant(name, Role.BUFFER, build, {*common, *traits}, size=lanes)


_FULL = (Trait.TYPICAL, Offers.READ, Offers.DICTS, Offers.SEED)
VARIANTS = [
    _variant("memory-1env", Memory, 1, *_FULL),
    _variant("memory-3env", Memory, 3, *_FULL, Saves.FILES),
    _variant("memory-bulk", Bulk, 1, Spared.SAMPLER),
]
