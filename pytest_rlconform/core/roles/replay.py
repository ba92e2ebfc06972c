"""What a buffer adds to its role to be checked as a replay buffer, and the conventions that it
declares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from ..backend import Variant
from ..rows import Array, Rows
from .buffer import Buffer


class Offers(Enum):
    """Traits of a buffer. All the others need REPLAY."""

    REPLAY = "has the calls of `Replay` that name no trait"
    LISTING = "can list the rows that it stores"
    READ = "reads rows by index"
    UNEVEN = "can add a step to some lanes only"
    MERGE = "can take rows by way of another buffer"
    PREFILL = "can be built on a storage that holds rows"
    SCHEMA = "is built from a description of its columns, which its adapter shows to `watch`"
    TEXT = "stores text, and entries of no size"
    DICTS = "stores observations with several entries"
    NORMALISER = "can normalise its samples"
    LEAN = "has a layout that saves memory"
    WINDOWS = "samples slices, or builds stacks of frames"
    EPISODE_IDS = "tells episodes apart by their ids, and needs no end flag"
    EPOCHS = "samples without replacement: each row once, or one slice of each episode"
    PRIORITIES = "samples by priority"
    GIVEN_PRIORITIES = "takes priorities with new rows"
    GUARDED_PRIORITIES = "ignores a new priority for a row that was overwritten since the sample"
    NEW_ALPHA = "can change alpha"
    SEED = "samples reproducibly"
    OWN_GENERATOR = "samples with a generator of its own"
    COUNTER = "counts what was ever written"
    SAVE_HOOK = "takes a function that changes rows as they are saved"
    RESUMES = "has checkpoints that are documented to resume it, and not only to keep rows"


class Saves(Enum):
    """Traits that are ways to make a checkpoint."""

    FILES = "loads files of its own format into a buffer that exists"
    SNAPSHOT = "loads files of its own format as a new buffer"
    STATE = "loads a state held in memory into a buffer that exists"
    PICKLE = "can be pickled"


class Spared(Enum):
    """Traits that spare a variant the checks of a part that it lacks, or shares with another."""

    WRITES = "has no indexed writes of its own"
    STORAGE = "stores rows as another variant does"
    SAMPLER = "samples as another variant does"
    SAVING = "saves rows as another variant does"
    BASICS = "differs from another variant only in its windows, its priorities or its checkpoints"
    BAD_INDICES = "is on a device that an index out of range ruins for the whole process"


def for_a_host(variants: list[Variant], needs: Sequence[Enum]) -> list[Variant]:
    """A host's test expects rows as it wrote them, unless it asks for a kind of replay buffer."""
    if any(isinstance(trait, Offers | Saves) for trait in needs):
        return variants
    special = {Offers.WINDOWS, Offers.LEAN, Spared.STORAGE, Spared.BASICS, Spared.SAMPLER}
    plain = [variant for variant in variants if special.isdisjoint(variant.traits)]
    return [variant for variant in variants if Spared.WRITES not in variant.traits] or plain


@dataclass(frozen=True)
class Conventions:
    """Documented ways in which a buffer differs from a plain ring with uniform samples."""

    lacks: tuple[str, ...] = ()  # columns that do not come back as one value for each row
    casts: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by column and dtype
    merges_flags: bool = False  # `terminated` comes back true after a truncation too
    drops_final: bool = False  # the next observation of an episode's last step is lost
    lags: bool = False  # that of a lane's newest step is unknown until the next is added
    drops_oldest: bool = False  # a full lane gives up its oldest row
    by_episode: bool = False  # the lanes share one ring, to which an episode moves when it ends
    appends_on_load: bool = False  # loading keeps the rows that were there
    batch: int | None = None  # the only size of sample that it gives
    runs_ahead: bool = False  # a sample may have been drawn before the latest rows were added
    # Observations go in as stacks of this many frames, along the axis after the batch's.
    given_frames: int = 1
    # They come back as stacks that the buffer built, in which the earliest frame pads.
    built_frames: int = 1
    slice_length: int = 0
    # Episodes shorter than a slice, or rows with too little history for a stack.
    skips_short: bool = False
    shortest_slice: int | None = None  # slices may hang over an episode's ends, down to this length
    marks_cuts: bool = False  # a slice's last step comes back as truncated
    alpha: float = 1.0
    beta: float = 1.0
    epsilon: float = 0.0  # added to each priority
    highest: Literal["ever", "stored"] = "ever"  # the priority of a new row
    normalised_by: Literal["buffer", "batch"] = "buffer"  # whose greatest weight becomes 1

    @property
    def traits(self) -> set[Enum]:
        """Those that follow from the conventions."""
        windows = self.slice_length or self.built_frames > 1
        return {Offers.REPLAY, Offers.WINDOWS} if windows else {Offers.REPLAY}


class Draw(NamedTuple):
    """A sample, with all that comes with it. Slices lie end to end, without their padding."""

    rows: Rows
    index: Any = None  # whatever `prioritise` needs, as the library returned it
    weights: Array | None = None
    ends: Array | None = None  # true at the last step of each slice


class Replay(Buffer, Protocol):
    """A buffer with the trait `Offers.REPLAY`. With `Spared.WRITES`, it needs only `extend` and
    `sample` of the calls of `Buffer`."""

    @property
    def conventions(self) -> Conventions: ...

    def add(self, rows: Rows, lanes: Sequence[int]) -> None:
        """One step for each of these lanes: all of them, unless UNEVEN."""

    def count(self) -> int:
        """How many rows the library says that it stores."""

    def draw(self, count: int) -> Draw:
        """Sample this many rows, or slices. An epoch's end may cut that short."""

    def clear(self) -> None: ...

    def seed_globals(self, seed: int) -> None:
        """Seed the process-wide generators that the library samples with."""

    def stored(self) -> Rows:
        """LISTING: the rows that it stores, in any order."""

    def merge(self, rows: Rows) -> None:
        """MERGE: as `extend`, but the rows are written to another, plain buffer."""

    def prefill(self, rows: Rows) -> None:
        """PREFILL: become a new buffer, on a storage that was given these rows."""

    def prioritise(self, index: Any, priorities: Array) -> None:
        """PRIORITIES: one for each row of the sample that came with this index."""

    def extend_with(self, rows: Rows, priorities: Array) -> None:
        """GIVEN_PRIORITIES."""

    def set_beta(self, beta: float) -> None:
        """PRIORITIES."""

    def set_alpha(self, alpha: float) -> None:
        """NEW_ALPHA."""

    def written(self) -> int:
        """COUNTER."""

    def blank_rewards_on_save(self) -> None:
        """SAVE_HOOK: until this buffer is closed."""

    def save(self, way: Saves, folder: Path) -> Any:
        """One of `Saves`: return what `load` needs. The folder outlasts the check, and is empty or
        holds an earlier checkpoint of this buffer."""

    def load(self, way: Saves, saved: Any) -> None: ...
