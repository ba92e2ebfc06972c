"""Record what follows from a seed, in this process or in a fresh interpreter."""

import multiprocessing
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any
from unittest import mock

import numpy as np

from pytest_rlconform.core.backend import Variant
from pytest_rlconform.core.forms import Leaf
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles.envs import FullVectorEnv
from pytest_rlconform.core.rows import flatten
from pytest_rlconform.core.stamp import Stamp

from .stepping import Stepper

NOISY = Probe(noisy=True, script=(Episode(2), Episode(2, False, True)))
SEED = 11
_STEPS = 7  # into the third episode or later, and not just after an end, in any autoreset mode

Streams = dict[int, list[Stamp]]


def streams_from(stepper: Stepper, seed: int | None = None) -> Streams:
    """Each sub-env's observations, from a reset with this seed on, or from the last seeded one."""
    if seed is not None:
        stepper.reset(seed=seed)
    stepper.run_episodes(_STEPS)
    return {env: [at for at in stepper.history if at.env == env] for env in stepper.everyone}


def fresh_streams(make: Maker[FullVectorEnv], seed: int = SEED) -> Streams:
    streams = streams_from(Stepper.of(make, NOISY, reset=False), seed)
    make.close()
    return streams


def draws(stream: Sequence[Stamp]) -> list[int]:
    """The random numbers with which the episodes began."""
    return [at.digest for at in stream if not at.step]


def assert_same_streams(got: Streams, expected: Streams, signature: str, words: str) -> None:
    for env, stream in expected.items():
        require(
            got[env] == stream,
            signature,
            f"{words}, sub-env {env} drew {draws(got[env])} in {len(got[env])} observations, "
            f"where it otherwise draws {draws(stream)} in {len(stream)}",
        )


def random_actions(make: Maker[FullVectorEnv], probe: Probe, *seeds: int) -> list[Any]:
    """For each seed, what a new instance draws."""
    env = make(probe.times(make.size))
    drawn = [sorted(flatten(env.random_actions(seed, 8)).items()) for seed in seeds]
    make.close()
    return [[np.asarray(leaf).tolist() for _, leaf in leaves] for leaves in drawn]


def seeded_results(variant: Variant, spaces: Mapping[str, Leaf]) -> dict[str, Any]:
    make: Maker[FullVectorEnv] = Maker(variant)
    actions = {
        f"{name} actions": random_actions(make, Probe(action=space, noisy=True), SEED)[0]
        for name, space in spaces.items()
    }
    return actions | {"draws": [draws(stream) for stream in fresh_streams(make).values()]}


def under_two_hash_seeds(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    with ExitStack() as stack:
        futures = []
        for hash_seed in "12":
            pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            with mock.patch.dict(os.environ, PYTHONHASHSEED=hash_seed):
                futures.append(pool.submit(function, *arguments))
        return [future.result() for future in futures]
