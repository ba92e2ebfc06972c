"""A side channel between a check and its probes, in whichever process they run.

It is a folder of small files, so it pickles anywhere and owes nothing to the library under test.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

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
        return [Step(Stamp(*start), action) for start, action in self._read("journal", env)]

    def calls(self, env: int, name: Literal["reset", "close"]) -> list[dict[str, Any]]:
        """The details of each such call, also on copies that a library made for a look."""
        return self._read(name, env)

    def pass_gate(self, env: int) -> None:
        gate, waiting = self._file("gate", env), self._file("waiting", env)
        if gate.exists():
            waiting.touch()
            wait_until(lambda: not gate.exists(), f"the gate of sub-env {env} to open")
            waiting.unlink(missing_ok=True)

    def record(self, env: int, start: Stamp, action: Any) -> None:
        self._append("journal", env, [start, np.asarray(action).tolist()])

    def note(self, env: int, name: Literal["reset", "close"], **details: Any) -> None:
        with suppress(FileNotFoundError):  # the garbage collector may close an env after its check
            self._append(name, env, details)

    def _append(self, kind: str, env: int, entry: Any) -> None:
        with self._file(kind, env).open("a") as file:
            file.write(json.dumps(entry, default=repr) + "\n")

    def _read(self, kind: str, env: int) -> list[Any]:
        file = self._file(kind, env)
        # Text after the last newline is a line still being written.
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return list(map(json.loads, lines))

    def _file(self, kind: str, env: int) -> Path:
        return self.folder / f"{kind}-{env}"
