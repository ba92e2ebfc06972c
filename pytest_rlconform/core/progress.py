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
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        if waited > _WAIT_LIMIT:
            raise Violation("hang", f"waited {_WAIT_LIMIT} s for {what}")
        time.sleep(min(0.001 + waited / 20, 0.1))
