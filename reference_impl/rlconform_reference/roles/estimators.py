"""The estimator role."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_rlconform.core.backend import Variant

from . import Part


def variants(part: Part) -> Iterator[Variant]:
    yield from ()
