"""A runner's end of the keeper: settle in, then answer requests until it is killed."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from ..core.progress import HEARTBEAT_VARIABLE
from . import traces, warm_fork
from .messages import Brief, Job, Reply
from .output import redirect_output


@dataclass
class Post:
    brief: Brief
    pipe: Connection
    scratch: Path

    def take_up(self, job: Job) -> None:
        """Send all output and all temporary files to where the keeper finds them."""
        redirect_output(self.scratch)
        tempfile.tempdir = str(self.scratch)
        os.environ.update(TMPDIR=str(self.scratch), PYTHONFAULTHANDLER="1", PYTHONUNBUFFERED="1")
        os.environ[HEARTBEAT_VARIABLE] = str(self.scratch / "heartbeat")
        if os.name == "posix":
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        traces.leave_in(self.scratch)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the keeper's: workers would inherit it
        warm_fork.use_own_resource_tracker()
        warm_fork.keep_sockets_in(str(self.scratch))
        job.serve(self)

    def prepare_for_crashes(self) -> None:
        for stream in (sys.__stdout__, sys.__stderr__):
            stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        faulthandler.enable(2)

    def prepare_for_workers(self) -> list[int]:
        """Call this once all is imported. Returns the pids of the helpers that it starts."""
        multiprocessing.set_start_method(self.brief.start_method, force=True)
        with warm_fork.main_module(traces.__spec__):
            return [warm_fork.start_forkserver()] if self.brief.forks else []

    def answer(self, respond: Callable[[Any], Reply], helpers: list[int]) -> NoReturn:
        with warm_fork.main_module(traces.__spec__):
            self.pipe.send(helpers)
            while True:
                reply = respond(self.pipe.recv())
                traces.save_coverage()
                self.pipe.send(reply)
