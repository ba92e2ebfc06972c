"""All that differs between the supported releases of TorchRL."""

import inspect
from typing import Any

import tensordict
import torch
import torchrl
import torchrl.collectors
from packaging.version import Version

from ...core.outcomes import Unsupported

VERSIONS = {module.__name__: str(module.__version__) for module in (torchrl, tensordict, torch)}

# Today's name, and the one used before 0.11.
_COLLECTORS = {
    "single": ("Collector", "SyncDataCollector"),
    "async": ("AsyncCollector", "aSyncDataCollector"),
    "multisync": ("MultiSyncCollector", "MultiSyncDataCollector"),
    "multiasync": ("MultiAsyncCollector", "MultiaSyncDataCollector"),
    "asyncbatched": ("AsyncBatchedCollector",),
}


def offered(owner: Any, *names: str) -> Any:
    """The first of these attributes that this release has."""
    for name in names:
        if hasattr(owner, name):
            return getattr(owner, name)
    raise Unsupported(f"torchrl {torchrl.__version__} has no {names[0]}")


def accepts(callable_: Any, argument: str) -> bool:
    functions = (
        [inspect.getattr_static(base, "__init__") for base in callable_.__mro__]
        if inspect.isclass(callable_)
        else [callable_]
    )
    return any(argument in inspect.signature(function).parameters for function in functions)


def required(callable_: Any, **arguments: Any) -> dict[str, Any]:
    """These arguments, without which the variant would be another."""
    for argument in arguments:
        if not accepts(callable_, argument):
            raise Unsupported(
                f"{callable_.__name__} of torchrl {torchrl.__version__} has no {argument}="
            )
    return arguments


def optional(callable_: Any, **arguments: Any) -> dict[str, Any]:
    """Those of these arguments that exist. Each names what earlier releases always did."""
    return {name: value for name, value in arguments.items() if accepts(callable_, name)}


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
    if by_batch == (collector.__name__ == "AsyncBatchedCollector"):
        return {}
    return required(collector, extend_buffer=by_batch)


def require_gym_wrapper() -> None:
    import gymnasium

    if not hasattr(torchrl.envs, "AsyncEnvPool") and Version(gymnasium.__version__).major >= 1:
        raise Unsupported("torchrl 0.7 refuses gymnasium 1")
