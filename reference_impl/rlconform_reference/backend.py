"""The reference as a backend."""

from collections.abc import Mapping

import numpy as np

from pytest_rlconform.core.backend import Backend

from .roles import buffers, collectors, containers, envs, estimators, pools, wrappers

_ROLES = (envs, wrappers, collectors, buffers, estimators, containers, pools)


def assemble(name: str, parts: Mapping[type, type]) -> Backend:
    """The reference, with some of its classes replaced by subclasses."""

    def part(standard: type) -> type:
        return parts.get(standard, standard)

    variants = [variant for role in _ROLES for variant in role.variants(part)]
    return Backend(
        name, variants, {"numpy": np.__version__}, exempt={"COLL-9"}, adopt=wrappers.adopt
    )


BACKEND = assemble("reference", {})
