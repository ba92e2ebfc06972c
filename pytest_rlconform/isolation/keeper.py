"""The process that starts runners, watches them and cleans up, even if pytest is killed."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from ..blame import Verdict, traced_to_worker
from ..core.outcomes import Outcome
from . import processes, warm_fork
from .messages import Brief, Job, Reply
from .output import Output
from .post import Post
from .traces import CRASH_BANNER
from .watchdog import SAMPLE_SECONDS, Watchdog

_STARTUP_SECONDS = 600
GET_READY = ("get ready",)  # the one request that has no reply


def scratch_prefix(keeper: int) -> str:
    return f"rlc-{keeper:x}-"


class Dismissed(Exception):
    """The supervisor has gone, or wants no more."""


class Lost(Exception):
    def __init__(self, signature: str, message: str) -> None:
        self.signature, self.message = signature, message


def _cause_of_death(status: int | None) -> str:
    if status is not None and -status in set(signal.Signals):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"


class Shift:
    """One runner, with its scratch folder and all the processes that it starts."""

    def __init__(self, brief: Brief, job: Job, supervisor: Connection) -> None:
        self.brief, self.supervisor = brief, supervisor
        self.supervisor_pid = os.getppid()
        self.shared_before = processes.shared_memory()
        self.scratch = Path(tempfile.mkdtemp(prefix=scratch_prefix(os.getpid())))
        (self.scratch / "heartbeat").touch()
        self.output = Output(self.scratch)
        self.helpers: list[int] | None = None
        context: Any = multiprocessing.get_context("fork" if brief.forks else "spawn")
        self.pipe, theirs = context.Pipe()
        self.runner = context.Process(target=Post(brief, theirs, self.scratch).take_up, args=(job,))
        with warm_fork.main_module(None), theirs:
            self.runner.start()

    def run(self, request: Any) -> Reply:
        started = time.monotonic()
        try:
            if self.helpers is None:
                self._await_start()
                started = time.monotonic()
            with suppress(OSError):  # if it has died, receiving says so
                self.pipe.send(request)
            watchdog = Watchdog(self.scratch / "heartbeat", self.brief)
            reply: Reply = self._receive(watchdog.look)
        except Lost as lost:
            return self._obituary(lost, time.monotonic() - started)
        reply.output = self.output.read()
        if CRASH_BANNER in reply.output:  # a worker's, which the library noticed
            others = self._stacks(self.runner.pid)
            reply.output = "\n\n".join([processes.without_noise(reply.output), *others])
            reply.spoilt = True
        return reply

    def _await_start(self) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        self.helpers = self._receive(lambda: "it never started" * (time.monotonic() > deadline))
        self.output.skip()

    def _obituary(self, lost: Lost, seconds: float) -> Reply:
        output, banner, last_words = self.output.read().partition(CRASH_BANNER)
        details = filter(None, [processes.without_noise(banner + last_words), *self._stacks()])
        outcome = Outcome.ERROR if self.helpers is None else Outcome.FAIL
        loss = Verdict(outcome, lost.signature, lost.message, "\n\n".join(details))
        return Reply(
            loss=traced_to_worker(loss, output), spoilt=True, output=output, seconds=seconds
        )

    def _receive(self, is_hung: Callable[[], str | None]) -> Any:
        # Workers inherit the runner's end of the pipe, so its death does not close that.
        while True:
            ready = wait([self.pipe, self.supervisor], SAMPLE_SECONDS)
            if self.supervisor in ready or os.getppid() != self.supervisor_pid:
                raise Dismissed
            if self.brief.echo and self.helpers is not None:
                self.output.echo()
            if self.pipe not in ready:
                self.output.trim()
            if self.pipe in ready:
                with suppress(EOFError, ConnectionError):
                    return self.pipe.recv()
                self.runner.join(1)
            if not self.runner.is_alive():
                raise Lost("crash", f"the check's process {_cause_of_death(self.runner.exitcode)}")
            if reason := is_hung():
                raise Lost("hang", f"the check hung: {reason}")

    def _stacks(self, *spared: int) -> list[str]:
        ignored = [*(self.helpers or []), *spared]
        return list(processes.stacks(self.runner.pid, ignored, self.output.read))

    def end(self) -> None:
        with processes.freeing_shared_memory(self.shared_before, processes.descendants()):
            self.runner.kill()
            self.runner.join()
            self.runner.close()
            processes.end_all()
        self.pipe.close()
        processes.remove_scratch(self.scratch)


def keep(brief: Brief, job: Job, pipe: Connection, theirs: Connection | None) -> None:
    """Answer each request with a reply."""
    if theirs:
        theirs.close()
    if os.name == "posix":
        os.setsid()  # out of reach of Ctrl-C, which the supervisor handles
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    processes.adopt_orphans()
    if brief.forks and not job.survived_fork():
        brief = replace(brief, start_method="spawn")
    shift, warm = None, not brief.forks
    try:
        with suppress(Dismissed, EOFError, ConnectionError):
            for request in iter(pipe.recv, None):
                if not warm:
                    job.warm_up()
                    warm = True
                shift = shift or Shift(brief, job, pipe)
                if request == GET_READY:
                    continue
                reply = shift.run(request)
                pipe.send(reply)
                if reply.spoilt:
                    shift.end()
                    shift = None
    finally:
        if shift:
            shift.end()
