"""The probe's action spaces. Each has `CHOICES` actions that the suite's policy picks among."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .forms import Leaf, extremes
from .rows import Array

CHOICES = 101
# Off centre, so an action left in the policy's scale of -1 to 1 differs from the env's.
LOW, HIGH = -2.0, 6.0

DISCRETE = Leaf("discrete", (), "int64")
VECTOR = Leaf("box", (2,))
ACTION_SPACES = {
    "discrete": DISCRETE,
    "box-1": Leaf("box", (1,)),
    "box-2": VECTOR,
    "box-2x3": Leaf("box", (2, 3)),
    "multi-discrete": Leaf("multi-discrete", (3,), "int64"),
    "multi-binary": Leaf("multi-binary", (7,), "int8"),
}


def action_for(space: Leaf, choice: int) -> Array:
    positions = np.arange(space.size)
    values: Array = (choice + 17 * positions) % CHOICES
    bits = (choice % CHOICES >> positions) & 1
    if space.extreme:
        return np.reshape(extremes(space.dtype)[bits], space.shape)
    if space.kind == "multi-binary":
        values = bits
    elif space.kind == "box":
        values = LOW + values / 16  # sixteenths stay exact when rescaled
    return (values + space.start).astype(space.dtype).reshape(space.shape)


def weighted_sum(elements: Iterable[Any], whole: Callable[[Any], Any]) -> Any:
    """Of one action's float32 elements, or of a column of each. `whole` rounds towards zero."""
    return sum(whole(value * 256) * (3 + 2 * position) for position, value in enumerate(elements))


def action_sum(action: Any) -> int:
    """What an action adds to the digest. Any legal action has one, whatever its dtype."""
    return int(weighted_sum(np.ravel(action).astype(np.float32).tolist(), int))
