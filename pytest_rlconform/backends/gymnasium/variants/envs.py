"""The variants of the env roles, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial
from itertools import product
from typing import Any

from gymnasium import error
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from ....core.backend import Refusal, Role, Variant
from ....core.roles.envs import EnvTrait
from ....core.traits import Trait
from ..async_env import AsyncEnvAdapter
from ..hosts import by_make_vec, with_options
from ..releases import SHARES_TEXT, Autoreset
from ..vector_env import build

_TRANSPORTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "sync": (SyncVectorEnv, {}),
    "shared": (AsyncVectorEnv, {"shared_memory": True}),
    "pipe": (AsyncVectorEnv, {"shared_memory": False}),
}
# None leaves the mode to the release, so those variants run on all releases.
_MODES: tuple[Autoreset | None, ...] = (None, "next-step", "same-step", "caller")
# These hold every pair of options. The other combinations are for a thorough run.
_USUAL = {
    *("sync", "sync-next-step", "sync-same-step", "sync-caller", "sync-nocopy-different"),
    *("sync-given", "sync-next-step-nocopy-different", "sync-same-step-nocopy-given"),
    *("sync-caller-given", "shared", "shared-same-step-nocopy", "shared-caller-different"),
    *("pipe", "pipe-same-step-different", "pipe-caller-nocopy"),
}
_TYPICAL = {"sync", "sync-same-step", "sync-nocopy-different", "shared", "pipe"}
_LEADING = {"sync": {EnvTrait.HASH_SEEDS}, "shared": {EnvTrait.MISHAPS}}
_COMMON = {
    *(EnvTrait.ALL_SPACES, EnvTrait.PARTIAL_RESET, EnvTrait.MASKED_RESET, EnvTrait.SEEDS),
    *(EnvTrait.CONSECUTIVE_SEEDS, EnvTrait.OPTIONS, EnvTrait.WATCHED, EnvTrait.CLOSES),
}
# These do not depend on the transport, so "pipe" leaves them to "shared".
_CONTROLS = {
    *(EnvTrait.SEEDS_ACTIONS, EnvTrait.INFOS, EnvTrait.ATTRIBUTES, EnvTrait.BOUNDS),
    *(EnvTrait.WRAPS, EnvTrait.DESCRIBES),
}
_FINISHED = Refusal(
    AssertionError, "_autoreset_envs|^$", "with autoreset disabled, the caller must reset first"
)
_OUT_OF_ORDER = Refusal(
    (error.AlreadyPendingCallError, error.NoAsyncCallError), "", "one call is open at a time"
)
_NOT_SHARED = ["STEP-1/*sequence", "STEP-1/graph", *([] if SHARES_TEXT else ["STEP-1/text*"])]
_FIXED_SHAPES_ONLY = Refusal(
    (TypeError, ValueError), "dynamic shape|shared_memory", "shared memory needs fixed shapes"
)


def _vector_env(transport: str, mode: Autoreset | None, label: str, **options: Any) -> Variant:
    env_class, fixed = _TRANSPORTS[transport]
    name = "-".join(part for part in (transport, mode, label) if part)
    declared: dict[Enum, bool] = {
        Trait.PROCESSES: transport != "sync",
        Trait.TYPICAL: name in _TYPICAL,
        Trait.THOROUGH: name not in _USUAL | {"shared-next-step-limited-given"},
        EnvTrait.CALLER_RESETS: mode == "caller",
        EnvTrait.REFUSES_FINISHED: mode == "caller",
        EnvTrait.REUSES_MEMORY: "copy" in options,
        EnvTrait.OWN_BOUNDS: options.get("observation_mode") == "different",
    }
    declared |= dict.fromkeys(_CONTROLS, name != "pipe")
    return Variant(
        name,
        Role.VECTOR_ENV,
        partial(build, partial(with_options, env_class), mode, **fixed, **options),
        _COMMON | _LEADING.get(name, set()) | {trait for trait, has in declared.items() if has},
        3 if transport == "sync" else 2,
        [_FINISHED],
        dict.fromkeys(_NOT_SHARED if transport == "shared" else (), _FIXED_SHAPES_ONLY),
    )


def variants() -> Iterator[Variant]:
    # The autoreset mode may also be given as text, which needs no variants of its own.
    copies = {"": {}, "nocopy": {"copy": False, "as_text": True}}
    spaces = {
        mode: {"observation_mode": mode} if mode else {} for mode in ("", "different", "given")
    }
    for transport, mode, copy, space in product(_TRANSPORTS, _MODES, copies, spaces):
        label = f"{copy}-{space}".strip("-")
        # Today's releases choose next-step themselves, so workers are spared the repeat.
        if transport == "sync" or mode != "next-step" or not label:
            yield _vector_env(transport, mode, label, **copies[copy], **spaces[space])
    yield _vector_env("shared", "next-step", "limited-given", max_concurrency=1, **spaces["given"])
    yield Variant(
        "make-vec",
        Role.VECTOR_ENV,
        partial(build, by_make_vec, None),
        _COMMON | {EnvTrait.INFOS},
        3,
    )
    for transport in ("shared", "pipe"):
        env_class, fixed = _TRANSPORTS[transport]
        yield Variant(
            f"async-{transport}",
            Role.ASYNC_ENV,
            partial(AsyncEnvAdapter, env_class, **fixed),
            {Trait.PROCESSES, Trait.TIMEOUT, EnvTrait.WHOLE_BATCH},
            2,
            [_OUT_OF_ORDER],
        )
