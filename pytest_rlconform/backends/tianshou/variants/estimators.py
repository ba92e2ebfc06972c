"""The variants of the estimator role, and what each declares."""

from collections.abc import Iterator

from ....core.backend import Variant


def warm_up() -> None:
    pass


def variants() -> Iterator[Variant]:
    yield from ()
