"""The calls with which a TorchRL buffer is checked as a replay buffer."""

import pickle
from collections.abc import Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchrl.data import ReplayBuffer, TensorDictReplayBuffer

from ...core.roles.replay import Draw, Saves
from ...core.rows import Array, Rows
from ..features import offered
from .buffer import BufferAdapter
from .convert import to_numpy

# Where a sample's info has each thing, by release and by layout.
_WEIGHTS = ("priority_weight", "_weight")
_ENDS = (("collector", "slice_end"), ("next", "truncated"))
_REAL = (("collector", "mask"),)


def _flat_entry(info: Any, keys: Sequence[Any]) -> Array | None:
    return next((to_numpy(torch.as_tensor(info[k])).ravel() for k in keys if k in info), None)


class ReplayAdapter(BufferAdapter):
    other: Any = None  # a second buffer on the same storage
    blanks_rewards = False

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        data = self._tensordict(rows)
        self.buffer.add(self._packed(data[0] if self.setup.rank == 1 else data))

    def merge(self, rows: Rows) -> None:
        if self.other is None:
            self.other = ReplayBuffer(storage=self.storage)
        self.other.extend(self._by_lane(rows))

    def prefill(self, rows: Rows) -> None:
        self.storage = self._storage()
        self.merge(rows)
        self.buffer = self._buffer()

    def count(self) -> int:
        return len(self.buffer)

    def stored(self) -> Rows:
        return self.contents().flat()

    def clear(self) -> None:
        self.buffer.empty()

    def written(self) -> int:
        return int(offered(self.buffer, "write_count"))

    def draw(self, count: int) -> Draw:
        expands = "sample_unit" in self.setup.parts  # and then the size counts slices
        size = count if expands else count * (self.conventions.slice_length or 1)
        batch, info = self.buffer.sample(size, return_info=True)
        wait(self.buffer._prefetch_queue)  # or whatever comes next would race with the threads
        rows = self._rows(batch).flat()
        weights, ends, real = (_flat_entry(info, keys) for keys in (_WEIGHTS, _ENDS, _REAL))
        if expands:
            real = to_numpy(info["validity_mask"]).ravel()
            rows, ends = rows.at(real), np.diff(to_numpy(info["sequence_id"])[real], append=-1) != 0
        elif real is not None and ends is not None:
            rows, ends = rows.at(real), ends[real]
        by_batch = weights is not None and isinstance(self.buffer, TensorDictReplayBuffer)
        return Draw(rows, batch if by_batch else info["index"], weights, ends)

    def prioritise(self, index: Any, priorities: Array) -> None:
        values = torch.as_tensor(priorities, dtype=torch.float32)
        if isinstance(self.buffer, TensorDictReplayBuffer):
            self.buffer.update_tensordict_priority(index.set("td_error", values))
        else:
            self.buffer.update_priority(index, values)

    def extend_with(self, rows: Rows, priorities: Array) -> None:
        data = self._by_lane(rows)
        self.buffer.extend(data.set("td_error", priorities.astype(np.float32).reshape(data.shape)))

    def _set(self, exponent: str, value: float) -> None:
        sampler = offered(self.buffer, "prioritized_sampler", "sampler")
        offered(sampler, exponent)
        setattr(sampler, exponent, value)

    def set_beta(self, beta: float) -> None:
        self._set("beta", beta)

    def set_alpha(self, alpha: float) -> None:
        self._set("alpha", alpha)

    def blank_rewards_on_save(self) -> None:
        def hook(data: Any, path: Any = None) -> Any:
            if not self.blanks_rewards:
                return data
            return data.clone().set(("next", "reward"), torch.zeros_like(data["next", "reward"]))

        self.blanks_rewards = True
        self.buffer.register_save_hook(hook)

    def save(self, way: Saves, folder: Path) -> Any:
        if way is Saves.FILES:
            self.buffer.dumps(folder)
            return folder
        return self.buffer.state_dict() if way is Saves.STATE else pickle.dumps(self.buffer)

    def load(self, way: Saves, saved: Any) -> None:
        if way is Saves.PICKLE:
            self.buffer = pickle.loads(saved)
        else:
            (self.buffer.loads if way is Saves.FILES else self.buffer.load_state_dict)(saved)

    def close(self) -> None:
        self.blanks_rewards = False
