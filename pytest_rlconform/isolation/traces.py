"""Have a process leave what the keeper needs once it is dead: its stack, and its segments' names.

This also stands for a runner's main module, which a spawned worker runs before anything else.
"""

import faulthandler
import os
import sys
from pathlib import Path
from typing import NoReturn

from ..core.progress import HEARTBEAT_VARIABLE
from . import warm_fork

CRASH_BANNER = "Fatal Python error"
SEGMENTS = "segments"  # in a scratch folder: the names of those that its processes created


def save_coverage() -> None:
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
        save_coverage()
        leave(status)

    os._exit = print_and_leave


def leave_in(scratch: Path) -> None:
    """Forked workers inherit this."""
    _print_stack_on_exit()
    if os.name == "posix":
        warm_fork.list_segments_in(scratch / SEGMENTS)


if __name__ == "__mp_main__" and (heartbeat := os.environ.get(HEARTBEAT_VARIABLE)):
    leave_in(Path(heartbeat).parent)
