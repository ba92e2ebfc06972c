"""The caller's end of the keeper."""

import multiprocessing
import os
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..blame import Verdict
from ..core.outcomes import Outcome
from . import processes, warm_fork
from .keeper import GET_READY, keep, scratch_prefix
from .messages import Brief, Job, Reply


class Keeper:
    def __init__(self, brief: Brief, job: Job) -> None:
        context: Any = multiprocessing.get_context("fork" if brief.forks else "spawn")
        self.shared_before = processes.shared_memory()
        self.pipe, theirs = context.Pipe()
        inherited = self.pipe if brief.forks else None
        self.process = context.Process(target=keep, args=(brief, job, theirs, inherited))
        with warm_fork.main_module(None), theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking beside a maths library's idle threads
            self.process.start()

    def get_ready(self) -> None:
        """Have a runner start now, ahead of the next request."""
        with suppress(ConnectionError):
            self.pipe.send(GET_READY)

    def ask(self, request: Any, meanwhile: Callable[[], object] = tuple) -> Reply:
        with suppress(EOFError, ConnectionError):
            self.pipe.send(request)
            while not self.pipe.poll(0.1):
                if not self.process.is_alive():
                    raise EOFError
                meanwhile()
            reply: Reply = self.pipe.recv()
            return reply
        return Reply(
            loss=Verdict(Outcome.ERROR, "suite:keeper", "the process that watches checks died")
        )

    def stop(self) -> None:
        with suppress(OSError), self.pipe:
            self.pipe.send(None)
        self.process.join(15)
        if self.process.exitcode != 0 and os.name == "posix":
            self._clear_up()
        self.process.kill()
        self.process.join()

    def _clear_up(self) -> None:
        """After a keeper that could not."""
        left = processes.session_of(self.process.pid)
        with processes.freeing_shared_memory(self.shared_before, left):
            processes.end_all(lambda: [*left, *processes.session_of(self.process.pid)])
        for folder in Path(tempfile.gettempdir()).glob(f"{scratch_prefix(self.process.pid)}*"):
            processes.remove_scratch(folder)
