"""What the caller, the keeper and the runner tell each other."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from ..blame import Verdict

if TYPE_CHECKING:
    from .post import Post


def start_method(asked: str | None) -> str:
    # Forking a process that has loaded the system's frameworks is not safe on macOS.
    return asked or ("forkserver" if sys.platform == "linux" else "spawn")


@dataclass(frozen=True)
class Brief:
    """How to run and watch the work."""

    start_method: str
    hang_seconds: float
    echo: bool  # pass output on as it comes (-s)
    self_limiting: bool = False  # the work keeps to a time cap of its own while it moves

    @property
    def forks(self) -> bool:
        return self.start_method != "spawn"


class Job(Protocol):
    """What a runner does. Under spawn it travels by pickling."""

    def survived_fork(self) -> bool: ...

    def warm_up(self) -> None:
        """One-off work in a forked keeper, which each of its runners then inherits."""

    def serve(self, post: Post) -> None: ...


@dataclass
class Reply:
    """What became of one request."""

    answer: Any = None
    spoilt: bool = False  # processes or threads are left over
    loss: Verdict | None = None  # why there is no answer
    output: str = ""
    seconds: float = 0.0
