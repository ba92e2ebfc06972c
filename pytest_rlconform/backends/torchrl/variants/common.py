"""What the variants of several roles declare."""

from ....core.backend import Refusal
from ....core.traits import Trait

NO_EXCLUSIVE_KEYS = Refusal(
    AssertionError,
    "with exclusive keys",
    "TorchRL wants the same keys of every agent",
)
NATIVE = {Trait.STEP_INPUT, Trait.TEAMS}
TYPICAL, REMOTE = {Trait.TYPICAL}, {Trait.PROCESSES}
SAME_KEYS = {"NEST-7/*-keys*": NO_EXCLUSIVE_KEYS}
