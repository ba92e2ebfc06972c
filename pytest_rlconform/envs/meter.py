"""Counts the calls to the env, keeps to the time cap, and shows the watchdog that work goes on."""

import math
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from ..core.progress import beat

_BEAT_SECONDS = 0.1


# Not Exceptions, so that nothing takes either for the env's.
class OutOfTime(BaseException):
    pass


class FatalCall(BaseException):
    """The next call is the one that hung or crashed the last time."""


def shared_count(path: Path) -> memoryview:
    """One number that outlives a crash, and that the caller's progress bar can read."""
    with path.open("a+b") as file:
        file.truncate(8)
        return memoryview(mmap.mmap(file.fileno(), 8)).cast("q")


class Meter:
    def __init__(self, count: memoryview | None = None) -> None:
        self.count = [0] if count is None else count
        self.start(math.inf)

    def start(self, seconds: float, fatal: int = -1) -> None:
        self.count[0] = self.calls = 0
        self.fatal = fatal
        self.deadline, self.next_look = monotonic() + seconds, 0.0

    def tick(self) -> None:
        self.count[0] = self.calls = count = self.calls + 1
        if count == self.fatal:
            raise FatalCall
        if (now := monotonic()) > self.next_look:
            beat()
            if now > self.deadline:
                raise OutOfTime
            self.next_look = min(now + _BEAT_SECONDS, self.deadline)

    def extend(self, seconds: float) -> None:
        """So that at least this much is left."""
        self.deadline = max(self.deadline, monotonic() + seconds)

    @property
    def seconds_left(self) -> float:
        return self.deadline - monotonic()

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        """A part with its own deadline, which ends quietly."""
        outer, self.deadline = self.deadline, monotonic() + seconds
        self.next_look = min(self.next_look, self.deadline)
        try:
            yield
        except OutOfTime:
            pass
        finally:
            self.deadline, self.next_look = outer, min(self.next_look, outer)
