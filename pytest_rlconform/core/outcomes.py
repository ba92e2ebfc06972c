"""How a check can end, and the exceptions that say so."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import Any


class Outcome(str, Enum):
    PASS = "pass"
    FAIL = "fail"
    WARN = "warn"
    UNSUPPORTED = "unsupported"
    BLOCKED = "blocked"
    ERROR = "error"


class Violation(AssertionError):
    """A rule broke. The signature names the kind of fault and is the same on every run."""

    def __init__(self, signature: str, message: str) -> None:
        super().__init__(signature, message)
        self.signature = signature
        self.message = message
        self.picture: Sequence[Mapping[str, Any]] = ()

    def __str__(self) -> str:
        return self.message


class Unsupported(Exception):
    """The library lacks the feature that the check needs."""


class Blocked(Exception):
    """No verdict is possible here, for the reason given."""


def require(holds: object, signature: str, message: str) -> None:
    if not holds:
        raise Violation(signature, message)


def arrived(reached: object, condition: str) -> None:
    """Keep a check from passing when it never met the condition that it tests."""
    if not reached:
        raise Blocked(f"the check did not reach its condition: {condition}")


@contextmanager
def signed(signature: str) -> Iterator[None]:
    """Name the fault, where the check knows its kind better than the comparator does."""
    try:
        yield
    except Violation as violation:
        violation.signature = signature
        raise
