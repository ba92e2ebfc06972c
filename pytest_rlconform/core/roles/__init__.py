"""The roles that a library can play. An adapter translates each call and repairs nothing.

Transitions use these columns: `observation`, `action`, `reward`, `next_observation`, `terminated`
and `truncated`, and, where the library keeps them, `info.tag`, `next_info.tag` and `trajectory`.
A method whose docstring names a trait is called only on variants that declare it. Any method may
raise `Unsupported` when this release of the library lacks the call.
"""

from .buffer import Buffer, BufferPlan, Sample
from .collector import Collector, CollectorPlan, Devices, EpisodeStatistic
from .container import Container, Stack
from .envs import AsyncEnv, VectorEnv
from .estimator import Estimator
from .native_pool import NativePool
from .wrapper import Wrapper

__all__ = [
    "AsyncEnv",
    "Buffer",
    "BufferPlan",
    "Collector",
    "CollectorPlan",
    "Container",
    "Devices",
    "EpisodeStatistic",
    "Estimator",
    "NativePool",
    "Sample",
    "Stack",
    "VectorEnv",
    "Wrapper",
]
