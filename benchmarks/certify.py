"""Time certifying, beside a plain validating loop."""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

from pytest_rlconform import certify
from tests.harness import command, environment, suite

from .measuring import headings, medians, row

SMALL = ("CartPole-v1", "FrozenLake-v1", "Pendulum-v1")


class Camera(gymnasium.Env):
    """Frames of the size of an Atari screen."""

    observation_space = gymnasium.spaces.Box(0, 255, (210, 160, 3), np.uint8)
    action_space = gymnasium.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.step(0)[0], {}

    def step(self, action):
        self.steps += 1
        frame = np.full(self.observation_space.shape, self.np_random.integers(256), np.uint8)
        return frame, 0.0, False, self.steps > 400, {}


def validating_loop(name: str, steps: int) -> float:
    env = gymnasium.make(name)
    env.reset(seed=0)
    started = time.perf_counter()
    for _ in range(steps):
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        assert env.observation_space.contains(observation)
        if terminated or truncated:
            env.reset()
    return time.perf_counter() - started


def contract_pass(name: str, steps: int) -> float:
    """Naming any contract rule runs the whole pass, with every check on."""
    return certify(name, rules=["ENV-3"], steps=steps).stage_seconds["exploring"]


def whole_runs(folder: Path) -> None:
    headings("Env", "Command, s", "Plugin, s", "Python, s")
    for name in (*SMALL, "benchmarks.certify:Camera"):
        by_command = partial(command, folder, "certify", name)
        by_plugin = partial(suite, folder, "--rl-env", name)
        row(name, *medians(3, by_command, by_plugin, partial(certify, name)))


def against_the_loop(_: Path) -> None:
    headings("Times as fast as the loop", "10,000 steps", "100,000 steps")
    for name in SMALL:
        ratios = [
            statistics.median(validating_loop(name, n) / contract_pass(name, n) for _ in range(5))
            for n in (10_000, 100_000)
        ]
        row(name, *ratios)


def memory(_: Path) -> None:
    """Of the largest process, which `wait4` reports once all are reaped."""
    headings("Run on images", "Peak, MB")
    for depth in ([], ["--deep"]):
        arguments = ["-m", "pytest_rlconform", "certify", "benchmarks.certify:Camera", *depth]
        run = subprocess.Popen(
            [sys.executable, *arguments], env=environment(), stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(run.pid, 0)
        assert status == 0, "certifying failed"
        row("deep" if depth else "default", usage.ru_maxrss // 1024)
