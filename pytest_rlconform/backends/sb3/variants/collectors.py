"""The variants of the collector role, and what each declares."""

import multiprocessing
from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.collector import Lacks, Option
from ....core.traits import Trait
from ..collector import OffPolicyAdapter, OnPolicyAdapter, Setup

_COMMON: set[Enum] = {
    Lacks.INFO,
    Trait.FLAT_DICTS,
    Trait.FOLDS_FLAGS,
    Trait.RESCALES,
    Trait.RESET,
    Trait.RESET_ENVS,
    Trait.STATISTICS,
}
_OFF_POLICY = _COMMON | {
    Option.NOISE,
    Option.SEEDED,
    Option.WARM_UP,
    Trait.OWNS_BUFFER,
    Trait.RANDOM_ACTIONS,
}
_ACTIONS = Refusal(AssertionError, "only supports", "DQN takes one discrete action")
_FLAT = {"NEST-4/*": Refusal(NotImplementedError, "Nested observation", "SB3 takes flat dicts")}


def _started(cls: Any, makers: list[Any]) -> Any:
    return cls(makers, multiprocessing.get_start_method())


_subproc = partial(_started, SubprocVecEnv)


def variants() -> Iterator[Variant]:
    typical, remote = Trait.TYPICAL, Trait.PROCESSES
    on_policy: list[tuple[str, Setup, int, set[Enum]]] = [
        ("ppo-dummy", Setup(PPO, PPO, DummyVecEnv), 3, {typical, Option.INTERRUPTED}),
        ("a2c-single", Setup(A2C, A2C, DummyVecEnv, monitors_batch=True), 1, set()),
        ("a2c-subproc", Setup(A2C, A2C, _subproc), 2, {remote}),
        (
            "ppo-subproc",
            Setup(PPO, PPO, _subproc, monitors_batch=True),
            2,
            {remote, Trait.THOROUGH},
        ),
    ]
    for name, setup, size, traits in on_policy:
        build = partial(OnPolicyAdapter, setup)
        yield Variant(
            name, Role.COLLECTOR, build, _COMMON | traits | {Option.CRITIC}, size, limits=_FLAT
        )
    off_policy: list[tuple[str, Setup, int, set[Enum]]] = [
        (
            "dqn-sac-dummy",
            Setup(DQN, SAC, DummyVecEnv),
            3,
            {typical, Option.CLIPS, Option.INTERRUPTED},
        ),
        ("dqn-ddpg-single", Setup(DQN, DDPG, DummyVecEnv), 1, {Option.EPISODES}),
        ("dqn-td3-normalised", Setup(DQN, TD3, DummyVecEnv, True, normalised=True), 2, set()),
        ("dqn-td3-subproc", Setup(DQN, TD3, _subproc), 2, {remote}),
    ]
    for name, setup, size, traits in off_policy:
        limits = _FLAT | {"COLL-10/action-multi-*": _ACTIONS}
        adapter = partial(OffPolicyAdapter, setup)
        yield Variant(name, Role.COLLECTOR, adapter, _OFF_POLICY | traits, size, limits=limits)
