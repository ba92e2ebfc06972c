"""The variants of the estimator role, and what each declares."""

from collections.abc import Iterator

from ....core.backend import Variant


def variants() -> Iterator[Variant]:
    yield from ()
