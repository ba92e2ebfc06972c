"""TorchRL as a backend."""

import importlib

from ...core.backend import Backend
from ..torch_process import survived_fork, use_one_thread
from .releases import VERSIONS
from .variants import buffers, collectors, containers, envs, estimators, wrappers

_ROLES = (
    envs,
    wrappers,
    collectors,
    buffers,
    estimators,
    containers,
)


def _warm_up() -> None:
    importlib.import_module("torch._dynamo")  # some releases import it lazily, in every worker
    use_one_thread()


BACKEND = Backend(
    "torchrl",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    _warm_up,
    survived_fork,
    adopt=wrappers.adopt,
)
