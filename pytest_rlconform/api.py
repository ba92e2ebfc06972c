"""The public names, all importable from `pytest_rlconform`."""

from .core import probe
from .core.backend import Backend, Refusal, Role, Trait, Variant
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
from .envs.certificate import Certificate
from .envs.certify import certify
from .envs.minutes import Finding
from .envs.plan import Waiver
from .errors import UsageError

__all__ = [
    "Array",
    "AsyncEnv",
    "Backend",
    "Blocked",
    "Buffer",
    "BufferPlan",
    "Certificate",
    "Collector",
    "CollectorPlan",
    "Container",
    "Devices",
    "EpisodeStatistic",
    "Finding",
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
    "UsageError",
    "Variant",
    "VectorEnv",
    "Violation",
    "Waiver",
    "assert_same_rows",
    "certify",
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
