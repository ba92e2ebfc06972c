"""The public names for adapters: each role's protocol, plan and traits, and what adapters share.

A protocol's docstrings are its contract. Transitions have the columns `observation`, `action`,
`reward`, `next_observation`, `terminated` and `truncated`. A method whose docstring names a trait
is called only on variants that declare it, and any method may raise `Unsupported`.

Role         Protocols                        Built from         Traits, besides `Trait`
VECTOR_ENV   VectorEnv, FullVectorEnv         [Probe]            EnvTrait
ASYNC_ENV    AsyncEnv                         [Probe]            EnvTrait
COLLECTOR    Collector                        CollectorPlan      Option, Lacks
BUFFER       Buffer, Replay                   BufferPlan         Offers, Saves, Spared
CONTAINER    Container, Stack, and Full ones  nothing            StackTrait, Route
WRAPPER      Wrapper, Learner, Monitor        [WrappedProbe]     Wraps, from a `Layer`
ESTIMATOR    Estimator                        EstimatorPlan      Makes, Formula, Goal, Habit
NATIVE_POOL  NativePool                       PoolPlan           PoolTrait

`GymProbe(probe)` is a probe as a Gymnasium env, and `SceneEnv` the same for a `WrappedProbe`.
"""

from .backends.features import built, declared, offered, optional, required
from .backends.gym_probe import GymProbe
from .backends.gym_spaces import (
    action_space,
    native_actions,
    observation_leaves,
    observation_rows,
    observation_space,
)
from .backends.gym_wrapped import EnvAdapter, SceneEnv, described, sampled, step_row
from .backends.watched import Watched
from .core.actions import CHOICES, HIGH, LOW
from .core.pairs import crossed
from .core.roles import (
    AsyncEnv,
    Buffer,
    BufferPlan,
    Collector,
    CollectorPlan,
    Container,
    Devices,
    EpisodeStatistic,
    Estimator,
    NativePool,
    Sample,
    Stack,
    VectorEnv,
    Wrapper,
)
from .core.roles.buffer import Normaliser
from .core.roles.collector import GAMMA, STEP_LIMIT, TRACE, Lacks, Option, value_of
from .core.roles.container import (
    FullContainer,
    FullStack,
    Index,
    Route,
    Sampler,
    SpaceBatch,
    StackTrait,
)
from .core.roles.container import Space as SpaceDescription
from .core.roles.envs import EnvTrait, FullVectorEnv, Watch
from .core.roles.estimator import (
    GOAL_FORM,
    EstimatorPlan,
    Formula,
    Goal,
    Habit,
    Handed,
    Makes,
    goal_reward,
)
from .core.roles.native_pool import PoolPlan, PoolTrait
from .core.roles.replay import Conventions, Draw, Offers, Replay, Saves, Spared
from .core.roles.wrapper import Bounds, Collecting, Learner, Monitor, Reply, Space, Wraps
from .core.wrapping import models, scenes, statistics
from .core.wrapping.layers import Layer, Wrap
from .core.wrapping.probe import WrappedProbe

__all__ = [
    "CHOICES",
    "GAMMA",
    "GOAL_FORM",
    "HIGH",
    "LOW",
    "STEP_LIMIT",
    "TRACE",
    "AsyncEnv",
    "Bounds",
    "Buffer",
    "BufferPlan",
    "Collecting",
    "Collector",
    "CollectorPlan",
    "Container",
    "Conventions",
    "Devices",
    "Draw",
    "EnvAdapter",
    "EnvTrait",
    "EpisodeStatistic",
    "Estimator",
    "EstimatorPlan",
    "Formula",
    "FullContainer",
    "FullStack",
    "FullVectorEnv",
    "Goal",
    "GymProbe",
    "Habit",
    "Handed",
    "Index",
    "Lacks",
    "Layer",
    "Learner",
    "Makes",
    "Monitor",
    "NativePool",
    "Normaliser",
    "Offers",
    "Option",
    "PoolPlan",
    "PoolTrait",
    "Replay",
    "Reply",
    "Route",
    "Sample",
    "Sampler",
    "Saves",
    "SceneEnv",
    "Space",
    "SpaceBatch",
    "SpaceDescription",
    "Spared",
    "Stack",
    "StackTrait",
    "VectorEnv",
    "Watch",
    "Watched",
    "Wrap",
    "WrappedProbe",
    "Wrapper",
    "Wraps",
    "action_space",
    "built",
    "crossed",
    "declared",
    "described",
    "goal_reward",
    "models",
    "native_actions",
    "observation_leaves",
    "observation_rows",
    "observation_space",
    "offered",
    "optional",
    "required",
    "sampled",
    "scenes",
    "statistics",
    "step_row",
    "value_of",
]
