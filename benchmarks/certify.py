"""Time certifying, beside a plain validating loop. Usage: python -m benchmarks.certify"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np

from pytest_rlconform import certify
from tests.harness import command, environment, suite

from .speed import timed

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
    for name in SMALL:
        interfaces = {
            "command": (command, folder, "certify", name),
            "plugin": (suite, folder, "--rl-env", name),
            "Python": (certify, name),
        }
        medians = {
            label: statistics.median(timed(*call)[0] for _ in range(5))
            for label, call in interfaces.items()
        }
        print(name, *(f"{label} {seconds:.2f} s" for label, seconds in medians.items()), sep="  ")


def against_the_loop() -> None:
    for name in SMALL:
        for steps in (10_000, 100_000):
            pairs = [(validating_loop(name, steps), contract_pass(name, steps)) for _ in range(5)]
            ratio = statistics.median(loop / ours for loop, ours in pairs)
            print(f"{name}, {steps:,} steps: {ratio:.2f} times as fast as the loop")


def memory() -> None:
    """Of the largest process, which `getrusage` reports once all are reaped."""
    for depth in ([], ["--deep"]):
        arguments = ["certify", "benchmarks.certify:Camera", *depth]
        subprocess.run(
            [sys.executable, "-m", "pytest_rlconform", *arguments],
            env=environment(),
            check=True,
            capture_output=True,
        )
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        print(f"images{' deep' * len(depth)}: {peak / 1024:.0f} MB at most")


if __name__ == "__main__":
    memory()
    against_the_loop()
    with tempfile.TemporaryDirectory() as name:
        whole_runs(Path(name))
