"""New interpreters, each with its own hash seed, that replay a trial when asked."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from ..core.outcomes import Blocked
from .bench import Bench, Tape
from .calls import Call
from .faults import described
from .meter import Meter, OutOfTime
from .parcel import Parcel
from .target import Target


def _testify(parcel: Parcel[Target], pipe: Connection) -> None:
    """Imports at once, but builds only on request, so that no two instances run side by side."""
    warnings.simplefilter("ignore")
    try:
        target = parcel.open()
        target.load()
        bench = Bench(target, Meter())
        while True:
            bench.kind, calls, seconds = pipe.recv()
            bench.meter.start(seconds)
            pipe.send(bench.record(calls.open()))
    except (Exception, OutOfTime) as error:
        pipe.send(None if isinstance(error, OutOfTime) else described(error))


class Witnesses:
    def __init__(self, target: Target) -> None:
        self.pipes: dict[int, Connection] = {}
        self.problem = ""
        self.first_run: Tape | None = None
        try:
            parcel = Parcel(target).pack()
        except Exception as error:
            self.problem = f"the factory cannot be sent to another process: {described(error)}"
            return
        context: Any = multiprocessing.get_context("spawn")
        # Two names fall in the same order half the time, but each witness must import torch anew.
        for hash_seed in (1, 2) if "torch" in sys.modules else (1, 2, 3):
            self.pipes[hash_seed], theirs = context.Pipe()
            os.environ["PYTHONHASHSEED"] = str(hash_seed)  # this process has read its own
            with theirs:
                context.Process(target=_testify, args=(parcel, theirs)).start()

    def record(self, hash_seed: int, bench: Bench, calls: Sequence[Call]) -> Tape:
        with suppress(OSError):  # it has said why, or died
            self.pipes[hash_seed].send((bench.kind, Parcel(calls), bench.meter.seconds_left))
        try:
            answer: Tape | str | None = self.pipes[hash_seed].recv()
        except (EOFError, OSError):
            answer = "its process died"
        if answer is None:
            raise OutOfTime
        if isinstance(answer, str):
            raise Blocked(f"the env did not run in a new interpreter: {answer}")
        self.first_run = self.first_run or answer
        return answer

    def first_two_runs(self, bench: Bench, calls: Sequence[Call]) -> tuple[Tape, Tape]:
        """Of one process. These are the calls that it was first given, if it has been asked."""
        hash_seed = self.hash_seeds[0]
        first = self.first_run or self.record(hash_seed, bench, calls)
        return first, self.record(hash_seed, bench, calls)

    @property
    def hash_seeds(self) -> list[int]:
        if self.problem:
            raise Blocked(self.problem)
        return list(self.pipes)
