"""Signs of life, which tell a slow check from a hung one."""

import os
import time
from collections.abc import Callable

from .outcomes import Violation

HEARTBEAT_VARIABLE = "RLCONFORM_HEARTBEAT"
# Isolation ends a hopeless wait within seconds. This limit is for runs without it.
_WAIT_LIMIT = 120


def beat() -> None:
    if path := os.environ.get(HEARTBEAT_VARIABLE):
        os.utime(path)


def wait_until(condition: Callable[[], object], what: str) -> None:
    """Poll ever more slowly, so that a long wait looks idle."""
    deadline, pause = time.monotonic() + _WAIT_LIMIT, 0.001
    while not condition():
        if time.monotonic() > deadline:
            raise Violation("hang", f"waited {_WAIT_LIMIT} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.1)
