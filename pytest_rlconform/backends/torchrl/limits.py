"""What TorchRL declines to do. A known bug is never listed here."""

from ...core.backend import Refusal

BUSY_POOL = Refusal(
    RuntimeError, "still processing a step|Cannot await", "the pool checks the order of its calls"
)
FIXED_SHAPES_ONLY = Refusal(
    (RuntimeError, ValueError), "Failed to stack tensors", "exchange='shm' needs fixed shapes"
)
NO_MIXED_TUPLES = Refusal(
    RuntimeError, "Stacking specs cannot occur", "GymWrapper takes tuples of one kind of space only"
)
RANK_TOO_HIGH = Refusal(
    (RuntimeError, ValueError),
    "dim0 and dim1 must be within the range|meshgrid expects a non-empty",
    "a storage cannot have more dimensions than the batches",
)
NO_EXCLUSIVE_KEYS = Refusal(
    AssertionError,
    "with exclusive keys",
    "TorchRL wants the same keys of every agent",
)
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
