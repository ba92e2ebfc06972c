"""TorchRL as a backend."""

import importlib

import torch
import torchrl

from ...core.backend import Backend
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
    # Its thread pool would count as left behind, and cost a new runner after each such check.
    torch.set_num_threads(1)
    vars(torchrl)["_THREAD_POOL_INIT"] = 1  # the number that closing a parallel env goes back to


def _survived_fork() -> bool:
    """Not if the host's conftest or tests started CUDA while they were being imported."""
    return not (torch.cuda._is_in_bad_fork() and torch.cuda.device_count())


BACKEND = Backend(
    "torchrl",
    [variant for role in _ROLES for variant in role.variants()],
    VERSIONS,
    _warm_up,
    _survived_fork,
    adopt=wrappers.adopt,
)
