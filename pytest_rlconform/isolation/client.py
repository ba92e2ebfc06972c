"""The caller's end of the keeper."""

import multiprocessing
import os
import signal
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..blame import Verdict
from ..core.outcomes import Outcome
from . import warm_fork
from .keeper import keep
from .messages import Brief, Job, Reply


class Keeper:
    def __init__(self, brief: Brief, job: Job) -> None:
        context: Any = multiprocessing.get_context("fork" if brief.forks else "spawn")
        self.pipe, theirs = context.Pipe()
        inherited = self.pipe if brief.forks else None
        self.process = context.Process(target=keep, args=(brief, job, theirs, inherited))
        with warm_fork.without_main_module(), theirs, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking beside a maths library's idle threads
            self.process.start()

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
        if os.name == "posix":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # whatever the keeper could not end
        self.process.kill()
        self.process.join()
