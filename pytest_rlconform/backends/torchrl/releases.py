"""All that differs between the supported releases of TorchRL."""

from typing import Any

import tensordict
import torch
import torchrl
import torchrl.collectors
from packaging.version import Version

from ...core.outcomes import Unsupported
from ..features import accepts, offered, required

VERSIONS = {module.__name__: str(module.__version__) for module in (torchrl, tensordict, torch)}

# Today's name, and the one used before 0.11.
_COLLECTORS = {
    "single": ("Collector", "SyncDataCollector"),
    "async": ("AsyncCollector", "aSyncDataCollector"),
    "multisync": ("MultiSyncCollector", "MultiSyncDataCollector"),
    "multiasync": ("MultiAsyncCollector", "MultiaSyncDataCollector"),
    "asyncbatched": ("AsyncBatchedCollector",),
}


def collector_class(kind: str) -> Any:
    return offered(torchrl.collectors, *_COLLECTORS[kind])


def collector_defaults(kind: str) -> dict[str, Any]:
    # On 0.7 the async collector passes its default of None on as keyword arguments.
    return {"create_env_kwargs": {}} if kind == "async" else {}


def write_mode(collector: Any, *, by_batch: bool) -> dict[str, Any]:
    if accepts(collector, "extend_buffer"):
        return {"extend_buffer": by_batch}
    if accepts(collector, "replay_buffer_chunk"):  # its name in the multi-process collectors of 0.7
        return {"replay_buffer_chunk": by_batch}
    # With no option, 0.7's collector writes each step, and AsyncBatchedCollector each batch.
    if by_batch == any(base.__name__ == "AsyncBatchedCollector" for base in collector.__mro__):
        return {}
    return required(collector, extend_buffer=by_batch)


def require_gym_wrapper() -> None:
    import gymnasium

    if not hasattr(torchrl.envs, "AsyncEnvPool") and Version(gymnasium.__version__).major >= 1:
        raise Unsupported("torchrl 0.7 refuses gymnasium 1")
