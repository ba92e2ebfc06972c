"""The variants of the buffer role, and what each declares."""

from collections.abc import Iterator
from functools import partial

from ....core.backend import Refusal, Role, Variant
from ....core.traits import Trait
from .. import buffer
from .common import TYPICAL

BAD_WRITE = Refusal(
    (AssertionError, IndexError, KeyError, RuntimeError, TypeError, ValueError),
    "",
    "a write must fit its place",
)
NO_COLUMNS = Refusal(
    AttributeError, "'list' object has no attribute", "a ListStorage holds objects, not columns"
)
ONE_ID_PER_ROW = Refusal(
    RuntimeError, "signal to be .-dimensional", "the slice sampler takes one trajectory id per row"
)


def _buffer(name: str, setup: buffer.Setup, traits: set[Trait]) -> Variant:
    refusals, declared = [BAD_WRITE], {}
    if setup.storage == "ListStorage":
        refusals.append(NO_COLUMNS)
        declared["WRITE-3/write-key"] = NO_COLUMNS
    if setup.slices:
        declared["NEST-[67]/root*"] = ONE_ID_PER_ROW
    build = partial(buffer.BufferAdapter, setup)
    return Variant(
        name, Role.BUFFER, build, traits | {Trait.TEAMS}, setup.lanes, refusals, declared
    )


def variants() -> Iterator[Variant]:
    setup, tensor, keyed = buffer.Setup, "LazyTensorStorage", "TensorDictReplayBuffer"
    saved = {Trait.CHECKPOINT}
    shared = saved | {Trait.SHARED}
    yield _buffer("tensor-rank1", setup(tensor), shared | TYPICAL)
    yield _buffer("tensor-rank2", setup(tensor, lanes=3), shared)
    yield _buffer("tensor-rank1-td-slices", setup(tensor, keyed, slices=True), shared)
    yield _buffer("tensor-rank2-td-slices", setup(tensor, keyed, 3, slices=True), shared)
    yield _buffer("tensor-rank1-cuda", setup(tensor, device="cuda"), saved)
    yield _buffer("preallocated-rank1", setup("TensorStorage"), shared)
    yield _buffer("memmap-rank1-td", setup("LazyMemmapStorage", keyed), shared)
    yield _buffer("memmap-rank2", setup("LazyMemmapStorage", lanes=3), shared)
    yield _buffer("list", setup("ListStorage"), set())
    yield _buffer("lazystack-td", setup("LazyStackStorage", keyed), TYPICAL)
