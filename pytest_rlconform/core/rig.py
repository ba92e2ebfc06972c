"""A side channel between a check and its probes, in whichever process they run.

It is a folder of small files, so it pickles anywhere and owes nothing to the library under test.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .progress import wait_until
from .stamp import Stamp


class Step(NamedTuple):
    """A step as the env itself saw it."""

    start: Stamp
    action: Any


@dataclass(frozen=True)
class Rig:
    folder: Path

    def hold(self, envs: Iterable[int]) -> None:
        """Close the gates: these sub-envs stop in the middle of their next step."""
        for env in envs:
            self._file("gate", env).touch()

    def release(self, envs: Iterable[int]) -> None:
        for env in envs:
            self._file("gate", env).unlink(missing_ok=True)

    def release_all(self) -> None:
        for gate in self.folder.glob("gate-*"):
            gate.unlink(missing_ok=True)

    def is_held(self, env: int) -> bool:
        return self._file("waiting", env).exists()

    def wait_until_held(self, envs: Iterable[int]) -> None:
        awaited = list(envs)
        wait_until(lambda: all(map(self.is_held, awaited)), f"sub-envs {awaited} to start a step")

    def steps(self, env: int) -> list[Step]:
        """The steps that a sub-env has completed."""
        journal = self._file("journal", env)
        # Text after the last newline is a line still being written.
        lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
        return [Step(Stamp(*start), action) for start, action in map(json.loads, lines)]

    def pass_gate(self, env: int) -> None:
        gate, waiting = self._file("gate", env), self._file("waiting", env)
        if gate.exists():
            waiting.touch()
            wait_until(lambda: not gate.exists(), f"the gate of sub-env {env} to open")
            waiting.unlink(missing_ok=True)

    def record(self, env: int, start: Stamp, action: Any) -> None:
        with self._file("journal", env).open("a") as journal:
            journal.write(json.dumps([start, np.asarray(action).tolist()]) + "\n")

    def _file(self, kind: str, env: int) -> Path:
        return self.folder / f"{kind}-{env}"
