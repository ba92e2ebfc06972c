"""How a fault is declared."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Fault:
    backend: str
    rule: str
    checks: str  # a -k expression for checks that pass without the fault
    signature: str
    apply: Callable[[], None]


FAULTS = {}


def fault(backend, rule, checks, signature):
    def register(apply):
        FAULTS[apply.__name__] = Fault(backend, rule, checks, signature, apply)

    return register


def around(owner, name):
    """Replace a method by a function that gets the original as its first argument."""

    def patch(replacement):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))

    return patch
