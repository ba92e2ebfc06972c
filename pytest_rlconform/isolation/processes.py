"""The processes below the keeper: list them, get their stacks, and end them."""

import ctypes
import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .traces import SEGMENTS

_SHARED_MEMORY = Path("/dev/shm")
_PR_SET_CHILD_SUBREAPER = 36
# Below a test function or a worker's target, a stack holds only what started it.
_NOISE = re.compile(
    r"^(?:Extension modules:|Fatal Python error: Aborted).*\n"
    r'|^  File ".*(?:_pytest.\w+\.py".*|multiprocessing.process\.py", line \d+ in run)\n'
    r"(?:  .*\n)*",
    re.MULTILINE,
)
GONE = (psutil.NoSuchProcess, psutil.AccessDenied)


def adopt_orphans() -> None:
    """So that a worker whose parent died is still found, ended and reaped."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants() -> list[psutil.Process]:
    """Oldest first."""
    return sorted(psutil.Process().children(recursive=True), key=lambda process: process.pid)


def session_of(leader: int) -> list[psutil.Process]:
    """Its members, and all that they have started."""
    found = set()
    for process in psutil.process_iter():
        with suppress(*GONE, OSError):
            if os.getsid(process.pid) == leader:
                found |= {process, *process.children(recursive=True)}
    return list(found)


def _is_tracker(process: psutil.Process) -> bool:
    with suppress(*GONE):
        return "resource_tracker" in " ".join(process.cmdline())
    return False


def _has_ended(process: psutil.Process) -> bool:
    with suppress(*GONE):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def without_noise(dump: str) -> str:
    return _NOISE.sub("", dump + "\n").strip()


def _abort(process: psutil.Process) -> None:
    """In its main thread, which would otherwise run on and print into the stacks."""
    # Only Linux can aim at a thread, and not with every C library.
    tgkill = getattr(ctypes.CDLL(None), "tgkill", None) if sys.platform == "linux" else None
    if tgkill:
        tgkill(process.pid, process.pid, signal.SIGABRT)
    else:
        process.send_signal(signal.SIGABRT if os.name == "posix" else signal.SIGTERM)


def stacks(runner: int, ignored: Collection[int], read_output: Callable[[], str]) -> Iterator[str]:
    """Abort one process at a time: each prints its threads' stacks as it goes."""
    suspended = []
    for process in descendants():
        if process.pid not in ignored and not _is_tracker(process) and not _has_ended(process):
            with suppress(*GONE):
                process.suspend()  # or it would react to the others' deaths
                suspended.append(process)
    for process in suspended:
        with suppress(*GONE):
            _abort(process)
            process.resume()
            deadline = time.monotonic() + 2
            while not _has_ended(process) and time.monotonic() < deadline:
                time.sleep(0.005)
        role = "the check" if process.pid == runner else "a worker"
        yield f"Process {process.pid}, {role}:\n{without_noise(read_output()) or 'no Python stack'}"


def shared_memory() -> set[Path]:
    return set(_SHARED_MEMORY.iterdir()) if _SHARED_MEMORY.is_dir() else set()


def _mapped_by(process: psutil.Process) -> set[Path]:
    with suppress(*GONE):
        return {Path(region.path) for region in process.memory_maps()}
    return set()


@contextmanager
def freeing_shared_memory(before: set[Path], owners: list[psutil.Process]) -> Iterator[None]:
    """Around the killing: remove these processes' segments, and no other program's."""

    def new() -> set[Path]:
        return {path for path in shared_memory() - before if not path.name.startswith("sem.")}

    mapped = set().union(*map(_mapped_by, owners)) if new() else set()
    # Torch names a segment by pid, and a kill can come before it is mapped or unlinked.
    prefixes = tuple(f"torch_{process.pid}_" for process in owners)
    yield
    for path in new():
        if path in mapped or path.name.startswith(prefixes):
            path.unlink(missing_ok=True)


def remove_scratch(scratch: Path) -> None:
    with suppress(FileNotFoundError):
        for name in (scratch / SEGMENTS).read_text().splitlines():
            (_SHARED_MEMORY / name).unlink(missing_ok=True)
    shutil.rmtree(scratch, ignore_errors=True)


def end_all(find: Callable[[], list[psutil.Process]] = descendants) -> None:
    """Kill all that are found. The resource tracker goes last, once it has freed the semaphores."""
    # Again and again, since one may start another while we look.
    while doomed := [p for p in find() if not _is_tracker(p) and not _has_ended(p)]:
        for process in doomed:
            with suppress(*GONE):
                process.kill()
        psutil.wait_procs(doomed, timeout=0.02)
    _, stuck = psutil.wait_procs(find(), timeout=3)
    for process in stuck:
        with suppress(*GONE):
            process.kill()
