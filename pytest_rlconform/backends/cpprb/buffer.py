"""cpprb's replay buffers in the buffer role. Each holds one stream of steps."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...core.outcomes import Unsupported
from ...core.roles import BufferPlan, Sample
from ...core.roles.replay import Conventions, Draw, Saves
from ...core.rows import Array, Leaves, Rows, flatten, is_under, join

_SIGNALS = {"reward": "float64", "terminated": "bool", "truncated": "bool", "trajectory": "int64"}


@dataclass(frozen=True)
class Setup:
    build: Callable[..., Any]  # the buffer's class, or a function that takes the same arguments
    conventions: Conventions = field(default_factory=Conventions)
    options: Mapping[str, Any] = field(default_factory=dict)
    prioritised: bool = False
    next_of: bool = False
    mapped: bool = False
    safe: bool = True  # the option of `save_transitions`


class BufferAdapter:
    """A column keeps its name, so that `next_of` finds `next_observation` by itself. Stacks of
    frames, if the conventions name any, are stored with `stack_compress`."""

    folder: tempfile.TemporaryDirectory[str] | None = None

    def __init__(self, setup: Setup, plan: BufferPlan) -> None:
        self.setup, self.plan, self.conventions = setup, plan, setup.conventions
        self.beta, frames = setup.conventions.beta, setup.conventions.given_frames
        self.seed_globals(plan.seed)
        now = {join("observation", path): leaf for path, leaf in plan.form.leaves.items()}
        observed = now | {f"next_{key}": leaf for key, leaf in now.items()}
        self.stacked = list(observed) if frames > 1 else []
        stack = (frames,) if self.stacked else ()
        kinds = {key: ((*leaf.shape, *stack), leaf.dtype) for key, leaf in observed.items()}
        kinds["action"] = plan.action.shape, plan.action.dtype
        kinds |= {key: ((), dtype) for key, dtype in _SIGNALS.items()}
        self.shapes = {key: shape for key, (shape, _) in kinds.items()}
        options = dict(setup.options)
        default = np.dtype(options.get("default_dtype", "float32"))
        schema = {
            key: ({"shape": shape} if shape else {})
            | ({"dtype": dtype} if dtype != default else {})
            for key, (shape, dtype) in kinds.items()
            if not (setup.next_of and is_under(key, "next_observation"))
        }
        if setup.next_of:
            options["next_of"] = list(now)
        if self.stacked:
            options["stack_compress"] = [key for key in self.stacked if key in schema]
        if setup.mapped:
            self.folder = tempfile.TemporaryDirectory()
            options["mmap_prefix"] = str(Path(self.folder.name, "rows"))
        plan.watch("build", lambda: flatten(schema))
        self.buffer = setup.build(plan.length, schema, **options)

    def seed_globals(self, seed: int) -> None:
        np.random.seed(seed)

    def _add(self, columns: Leaves, axis: int, **more: Any) -> None:
        """`axis` is where frames lie. cpprb wants them last, and to be told of an episode's end."""
        given = {key: columns[key] for key in self.shapes}
        given |= {key: np.moveaxis(given[key], axis, -1) for key in self.stacked}
        self.buffer.add(**given, **more)
        if np.ravel(columns["terminated"] | columns["truncated"])[-1]:
            self.buffer.on_episode_end()

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        self._add(rows.each()[0], 0)

    def extend(self, rows: Rows) -> None:
        ends = np.flatnonzero((rows["terminated"] | rows["truncated"])[:-1]) + 1
        for start, stop in zip([0, *ends], [*ends, None], strict=True):
            self._add(rows.at(slice(start, stop)).columns, 1)

    def extend_with(self, rows: Rows, priorities: Array) -> None:
        self._add(rows.columns, 1, priorities=priorities)

    def _rows(self, batch: Leaves) -> Rows:
        columns = {key: batch[key] for key in self.shapes if key in batch}
        for key, column in columns.items():
            if key in self.stacked:
                columns[key] = np.moveaxis(column, -1, 1)
            elif not self.shapes[key] and column.shape[1:] == (1,):  # cpprb's shape for a scalar
                columns[key] = column[:, 0]
        return Rows(columns, batch["reward"].shape[:1])

    def count(self) -> int:
        return int(self.buffer.get_stored_size())

    def stored(self) -> Rows:
        return self._rows(self.buffer.get_all_transitions())

    contents = stored

    def read(self, index: Any) -> Rows:
        raise Unsupported("cpprb's buffers have no call that reads rows by index")

    def clear(self) -> None:
        self.buffer.clear()

    def draw(self, count: int) -> Draw:
        batch = self.buffer.sample(count, **({"beta": self.beta} if self.setup.prioritised else {}))
        return Draw(self._rows(batch), batch.get("indexes"), batch.get("weights"))

    def sample(self, count: int) -> Sample:
        return Sample(*self.draw(count)[:2])

    def prioritise(self, index: Any, priorities: Array) -> None:
        self.buffer.update_priorities(index, priorities)

    def set_beta(self, beta: float) -> None:
        self.beta = beta  # an argument of each sample

    def share(self) -> None:
        """The buffers that can be shared always are."""

    def save(self, way: Saves, folder: Path) -> Any:
        self.buffer.save_transitions(folder / "rows.npz", safe=self.setup.safe)
        return folder / "rows.npz"

    def load(self, way: Saves, saved: Any) -> None:
        self.buffer.on_episode_end()  # the rows that are appended do not continue those it has
        self.buffer.load_transitions(saved)

    def close(self) -> None:
        if self.folder:
            self.folder.cleanup()
