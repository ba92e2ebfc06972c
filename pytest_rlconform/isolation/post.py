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
from . import warm_fork
from .messages import Brief, Job, Reply
from .output import redirect_output
from .processes import SEGMENTS

CRASH_BANNER = "Fatal Python error"


def _save_coverage() -> None:
    """Runners are killed and workers leave by `os._exit`, so neither would save what it ran."""
    if (coverage := sys.modules.get("coverage")) and (measuring := coverage.Coverage.current()):
        measuring.save()


def _print_stack_on_exit() -> None:
    """`os._exit` is the one way to die that faulthandler does not see."""
    leave = os._exit

    def print_and_leave(status: int) -> NoReturn:
        caller = sys._getframe(1).f_globals.get("__name__", "")
        if not caller.startswith(("multiprocessing.", __package__)):
            os.write(2, f"{CRASH_BANNER}: os._exit({status}) in process {os.getpid()}\n".encode())
            faulthandler.dump_traceback(2)
        _save_coverage()
        leave(status)

    os._exit = print_and_leave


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
            warm_fork.list_segments_in(self.scratch / SEGMENTS)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # not the keeper's: workers would inherit it
        warm_fork.use_own_resource_tracker()
        warm_fork.keep_sockets_in(str(self.scratch))
        job.serve(self)

    def prepare_for_crashes(self) -> None:
        for stream in (sys.__stdout__, sys.__stderr__):
            stream.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        faulthandler.enable(2)
        _print_stack_on_exit()

    def prepare_for_workers(self) -> list[int]:
        """Call this once all is imported. Returns the pids of the helpers that it starts."""
        multiprocessing.set_start_method(self.brief.start_method, force=True)
        with warm_fork.without_main_module():
            return [warm_fork.start_forkserver()] if self.brief.forks else []

    def answer(self, respond: Callable[[Any], Reply], helpers: list[int]) -> NoReturn:
        with warm_fork.without_main_module():
            self.pipe.send(helpers)
            while True:
                reply = respond(self.pipe.recv())
                _save_coverage()
                self.pipe.send(reply)
