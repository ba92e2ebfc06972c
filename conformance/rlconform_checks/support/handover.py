"""Hand a buffer to a new process, and call it there."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Violation
from pytest_rlconform.core.roles.replay import Draw

from .pickling import pickling
from .tracker import Tracker


@contextmanager
def refusing(make: Maker[Any]) -> Iterator[None]:
    """Catch the refusals that are declared by their words. A bare type would excuse an accident."""
    try:
        yield
    except Exception as error:
        if not any(refusal.match and refusal.covers(error) for refusal in make.variant.refusals):
            raise


def _call(buffer: Any, method: str, argument: Any, pipe: Connection) -> None:
    result = getattr(buffer, method)(argument)
    # A native index may lie in memory that goes with this process.
    pipe.send(result._replace(index=None) if isinstance(result, Draw) else result)


def in_a_worker(tracker: Tracker, method: str, argument: Any) -> Any:
    ours, theirs = multiprocessing.Pipe()
    arguments = (tracker.buffer, method, argument, theirs)
    worker = multiprocessing.Process(target=_call, args=arguments, daemon=True)
    with ours:
        with theirs, pickling(tracker.story):
            worker.start()
        tracker.history.append(f"{method} in a worker process")
        try:
            return ours.recv()
        except EOFError:
            raise Violation("crash", f"{tracker.story}: the worker died") from None
        finally:
            worker.kill()
            worker.join()
