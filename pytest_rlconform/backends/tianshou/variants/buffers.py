"""The variants of the buffer role, and what each declares."""

from collections.abc import Iterator
from functools import partial

from ....core import probe
from ....core.backend import Refusal, Role, Variant
from ....core.roles import BufferPlan
from ....core.traits import Trait
from ..buffer import BufferAdapter

_BAD_WRITE = Refusal(
    (AssertionError, IndexError, TypeError, ValueError), "", "a write must fit its place"
)


def variants() -> Iterator[Variant]:
    for name, lanes in [("buffer", 1), ("vector-buffer", 3)]:
        traits = {Trait.TYPICAL, Trait.CHECKPOINT}
        yield Variant(name, Role.BUFFER, partial(BufferAdapter, lanes), traits, lanes, [_BAD_WRITE])


def warm_up() -> None:
    """The vector buffer compiles its index kernels on first use."""
    adapter = BufferAdapter(2, BufferPlan())
    adapter.extend(probe.rows(4))
    adapter.sample(2)
