"""The public names for tests and backends, all importable from `pytest_rlconform`."""

from .core import probe
from .core.backend import Backend, Refusal, Role, Variant
from .core.compare import assert_same_rows
from .core.forms import Form, Leaf
from .core.judges import judge_rows, judge_streams
from .core.maker import Maker
from .core.outcomes import Blocked, Unsupported, Violation
from .core.policy import Policy
from .core.probe import Probe
from .core.roles import (
    AsyncEnv,
    Buffer,
    BufferPlan,
    Collector,
    CollectorPlan,
    Container,
    Devices,
    EpisodeStatistic,
    Sample,
    Stack,
    VectorEnv,
)
from .core.rows import Array, Leaves, Rows, flatten, join, nest, prefixed, under
from .core.rules import rule
from .core.traits import Trait

__all__ = [
    "Array",
    "AsyncEnv",
    "Backend",
    "Blocked",
    "Buffer",
    "BufferPlan",
    "Collector",
    "CollectorPlan",
    "Container",
    "Devices",
    "EpisodeStatistic",
    "Form",
    "Leaf",
    "Leaves",
    "Maker",
    "Policy",
    "Probe",
    "Refusal",
    "Role",
    "Rows",
    "Sample",
    "Stack",
    "Trait",
    "Unsupported",
    "Variant",
    "VectorEnv",
    "Violation",
    "assert_same_rows",
    "flatten",
    "join",
    "judge_rows",
    "judge_streams",
    "nest",
    "prefixed",
    "probe",
    "rule",
    "under",
]
