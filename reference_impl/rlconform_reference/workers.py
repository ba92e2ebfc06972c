"""Three ways to run a sub-env: in this process, behind a pipe, and behind shared memory."""

from __future__ import annotations

import multiprocessing
from collections.abc import Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from pytest_rlconform.core.rows import Leaves

from .memory import SharedArray
from .sub_env import EnvMaker, SubEnv, observation_layout

Reply = tuple[Leaves, Leaves]  # the observation, and everything else


class Worker:
    """Runs each command at once, in this process. One command is open at a time."""

    def __init__(self, make: EnvMaker, sub_env: type[SubEnv] = SubEnv) -> None:
        self._sub_env = sub_env(make, {})

    def send(self, command: str, *arguments: Any, **keywords: Any) -> None:
        self._reply: Reply = getattr(self._sub_env, command)(*arguments, **keywords)

    def receive(self) -> Reply:
        return self._reply

    @staticmethod
    def ready(workers: Sequence[Any], timeout: float | None) -> list[Worker]:
        return list(workers)

    def close(self) -> None:
        self._sub_env.close()


def _serve(
    pipe: Connection, make: EnvMaker, sub_env: type[SubEnv], shared: dict[str, SharedArray]
) -> None:
    served = sub_env(make, shared)
    # An error that cannot be sent ends the worker, which its owner notices as well.
    with suppress(EOFError), closing(served):
        for command, arguments, keywords in iter(pipe.recv, None):
            try:
                pipe.send(getattr(served, command)(*arguments, **keywords))
            except Exception as error:
                pipe.send(error)


class PipeWorker(Worker):
    def __init__(self, make: EnvMaker, sub_env: type[SubEnv] = SubEnv) -> None:
        self.shared = self.allocate(make)
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(
            target=_serve, args=(theirs, make, sub_env, self.shared), daemon=True
        )
        self.process.start()
        theirs.close()  # so that the worker's death reads as the end of the pipe

    def allocate(self, make: EnvMaker) -> dict[str, SharedArray]:
        return {}

    def send(self, command: str, *arguments: Any, **keywords: Any) -> None:
        self.pipe.send((command, arguments, keywords))

    def receive(self) -> Reply:
        reply = self.pipe.recv()
        if isinstance(reply, Exception):
            raise reply
        observation, rest = reply
        return {
            path: array.view().copy() for path, array in self.shared.items()
        } | observation, rest

    @staticmethod
    def ready(workers: Sequence[Any], timeout: float | None) -> list[Worker]:
        readable = wait([worker.pipe for worker in workers], timeout)
        return [worker for worker in workers if worker.pipe in readable]

    def close(self) -> None:
        with suppress(OSError):  # dead or closed already
            self.pipe.send(None)
        self.process.join(2)
        self.process.kill()
        self.process.join()
        self.pipe.close()


class SharedMemoryWorker(PipeWorker):
    """Observations of fixed size travel through preallocated memory, and the rest by pipe."""

    def allocate(self, make: EnvMaker) -> dict[str, SharedArray]:
        return {path: SharedArray(leaf) for path, leaf in observation_layout(make).items()}
