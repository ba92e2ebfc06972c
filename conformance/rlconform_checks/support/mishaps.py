"""Make sub-envs fail, and see what a library leaves behind."""

import multiprocessing
import os
import stat
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Blocked, Unsupported, Violation
from pytest_rlconform.core.probe import LONG, Probe
from pytest_rlconform.core.progress import beat
from pytest_rlconform.core.traits import Trait

_DESCRIPTORS = "/dev/fd"
_SETTLING_SECONDS = 2
GOOD_STEPS = 4  # more than a library takes in trying an env out


def failing(make: Maker[Any], failure: Any, envs: Collection[int]) -> list[Probe]:
    """Probes of which these take `GOOD_STEPS`, and then fail."""
    probes = make.fitted(Probe(script=LONG, failure=failure)).times(make.size)
    return [replace(probe, fails_at=GOOD_STEPS) if probe.env in envs else probe for probe in probes]


def raised_by(call: Callable[[], object]) -> Exception | None:
    """A violation means that the call returned, with data that cannot be read."""
    try:
        call()
    except (Unsupported, Blocked):
        raise
    except Violation:
        return None
    except Exception as error:
        return error
    return None


@contextmanager
def never_closed(make: Maker[Any]) -> Iterator[None]:
    """End the workers that start in this block. Whether closing copes is for LIFE-2 to say."""
    others = set(multiprocessing.active_children())
    try:
        yield
    finally:
        if make.has(Trait.PROCESSES):
            make.abandon()
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
            worker.join()


def descriptors(*, sockets_only: bool = False) -> int:
    if not os.path.isdir(_DESCRIPTORS):
        raise Blocked("this platform does not list a process's descriptors")
    count = 0
    for name in os.listdir(_DESCRIPTORS):
        with suppress(OSError):  # the listing's own
            count += stat.S_ISSOCK(os.fstat(int(name)).st_mode) or not sockets_only
    return count


def settled(excess: Callable[[], int]) -> int:
    """What is left once the library's background threads have had time to tidy up."""
    deadline = time.monotonic() + _SETTLING_SECONDS
    while (left := excess()) > 0 and time.monotonic() < deadline:
        beat()
        time.sleep(0.05)
    return max(left, 0)
