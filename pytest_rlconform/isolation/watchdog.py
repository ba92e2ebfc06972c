"""Tell a hung check from a slow one, also on a busy machine."""

import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import psutil

from .messages import Brief
from .processes import GONE, descendants

SAMPLE_SECONDS = 0.25
_BUSY_SHARE_OF_A_CORE = 0.2  # more than polling loops take
_SPIN_FACTOR = 2
_BACKSTOP_FACTOR = 75


def _wants_to_run(process: psutil.Process) -> bool:
    """True for a process that is only waiting for a core or for the disk."""
    # Linux gives the state of each thread under its own id.
    threads = [psutil.Process(t.id) for t in process.threads()] if sys.platform == "linux" else []
    return any(t.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for t in threads)


class Watchdog:
    """Watches one check. `look` is called about once in `SAMPLE_SECONDS`."""

    def __init__(self, heartbeat: Path, brief: Brief) -> None:
        self.heartbeat, self.hang_seconds = heartbeat, brief.hang_seconds
        self.self_limiting = brief.self_limiting
        self.started = self.last_look = time.monotonic()
        self.last_beat = heartbeat.stat().st_mtime_ns
        self.busy: deque[bool] = deque(maxlen=max(2, round(self.hang_seconds / SAMPLE_SECONDS)))
        self.cpu: dict[int, float] = {}
        self.peak_memory: dict[int, int] = {}
        self.spun = 0.0

    def look(self) -> str | None:
        """Why the check counts as hung, if it does."""
        now = time.monotonic()
        cpu, grew, waiting = self._sample()
        self.busy.append(waiting or cpu > _BUSY_SHARE_OF_A_CORE * (now - self.last_look))
        self.last_look = now
        # Importing and compiling take memory as they go. An endless loop does not.
        self.spun = 0.0 if grew else self.spun + cpu
        if (beat := self.heartbeat.stat().st_mtime_ns) != self.last_beat:
            self.last_beat, self.spun = beat, 0.0
            self.busy.clear()
            if self.self_limiting:
                self.started = now
        if len(self.busy) == self.busy.maxlen and sum(self.busy) < len(self.busy) / 2:
            return f"its processes were idle and no env moved for {self.hang_seconds:g} s"
        if self.spun > _SPIN_FACTOR * self.hang_seconds:
            return (
                f"it spun for {_SPIN_FACTOR * self.hang_seconds:g} s of CPU time and no env moved"
            )
        if now - self.started > _BACKSTOP_FACTOR * self.hang_seconds:
            return f"it had not finished after {_BACKSTOP_FACTOR * self.hang_seconds:g} s"
        return None

    def _sample(self) -> tuple[float, bool, bool]:
        """CPU seconds since the last sample, and whether any process grew, or could run."""
        cpu, grew, waiting = 0.0, False, False
        for process in descendants():
            with suppress(*GONE):
                used = sum(process.cpu_times()[:2])
                cpu += used - self.cpu.get(process.pid, used)
                self.cpu[process.pid] = used
                if (memory := process.memory_info().rss) > self.peak_memory.get(process.pid, 0):
                    grew, self.peak_memory[process.pid] = True, memory
                waiting = waiting or _wants_to_run(process)
        return cpu, grew, waiting
