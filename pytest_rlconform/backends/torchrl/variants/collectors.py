"""The variants of the collector role, and what each declares."""

from collections.abc import Iterator
from enum import Enum
from functools import partial

from ....core.backend import Refusal, Role, Variant
from ....core.roles.collector import Option
from ....core.traits import Trait
from ...features import declared
from .. import collector, envs
from ..releases import collector_class
from .common import NATIVE, REMOTE, SAME_KEYS, TYPICAL

RANK_TOO_HIGH = Refusal(
    (RuntimeError, ValueError),
    "dim0 and dim1 must be within the range|meshgrid expects a non-empty",
    "a storage cannot have more dimensions than the batches",
)
_BATCHING = {Option.CUTS, Option.POSTPROC, Option.PADDED, Option.NOTES}
_LOOP = _BATCHING | {
    Option.EPISODES,
    Option.RESTARTS,
    Option.STEP_LIMIT,
    Option.UNBUFFERED,
    Option.WARM_UP,
}
_SENDING = {
    Option.SENDS_MODULE,
    Option.SENDS_TENSORS,
    Option.SENDS_STATE_DICT,
    Option.POLICY_FACTORY,
}
_SYNCING = {Option.PIPES_WEIGHTS, Option.PULLS_WEIGHTS}
_JOINING = {Option.JOINED_FIRST, Option.JOINED_LAST}
# Each option is on one variant of each class whose own code handles it.
_OPTIONS = {
    "single-plain": _LOOP | _SENDING,
    "single-serial": _LOOP | {Option.RESETS_SOME, Option.LENDS_ENVS},
    "multisync-plain": _LOOP | _SENDING | _SYNCING | _JOINING | {Option.RESETS_SOME},
    "multiasync-plain": _BATCHING | _SYNCING,
    "asyncbatched-thread": {Option.NOTES, Option.POSTPROC, Option.RESTARTS, Option.SENDS_TENSORS},
}


def _collector(name: str, setup: collector.Setup, traits: set[Trait], size: int) -> Variant:
    options: set[Enum] = {*_OPTIONS.get(name, ())}
    common = NATIVE | {Trait.YIELDS, Trait.OWNS_BUFFER, Trait.BACKGROUND, Trait.RECURRENT}
    build = partial(collector.CollectorAdapter, setup)
    refusals = [RANK_TOO_HIGH]
    return Variant(
        name, Role.COLLECTOR, build, options | common | traits, size, refusals, SAME_KEYS
    )


def variants() -> Iterator[Variant]:
    classic = {
        Trait.DEVICES,
        Trait.RANDOM_ACTIONS,
        Trait.RESET,
        Trait.STEP_WRITES,
        Trait.TRAJECTORY_IDS,
    }
    hosts: dict[str, tuple[envs.Host, int, set[Trait]]] = {
        "plain": (envs.bare, 1, {Trait.RESCALES}),
        "serial": (envs.serial, 2, {Trait.STORES_BY_ENV}),
        "parallel": (
            partial(envs.transformed, envs.parallel),
            2,
            REMOTE | {Trait.STATISTICS, Trait.STORES_BY_ENV},
        ),
    }
    ahead = REMOTE | {Trait.RUNS_AHEAD, Trait.PREFETCHES}
    for kind, env, workers, traits in [
        ("single", "plain", 1, TYPICAL),
        ("single", "serial", 1, TYPICAL),
        ("async", "plain", 1, ahead),
        ("async", "parallel", 1, ahead),
        ("multisync", "plain", 2, REMOTE | TYPICAL),
        ("multisync", "parallel", 2, REMOTE),
        ("multiasync", "plain", 2, ahead | {Trait.INDEPENDENT}),
        ("multiasync", "serial", 2, ahead),
    ]:
        host, share, host_traits = hosts[env]
        setup = collector.Setup(kind, declared(kind, find=collector_class), host, share)
        yield _collector(f"{kind}-{env}", setup, classic | traits | host_traits, workers * share)
    for name, backend, traits in [
        ("thread", "threading", TYPICAL),
        ("process", "multiprocessing", REMOTE),
    ]:
        cls = declared("asyncbatched", find=collector_class)
        setup = collector.Setup("asyncbatched", cls, envs.bare, env_backend=backend)
        traits = traits | {Trait.RUNS_AHEAD, Trait.INDEPENDENT}
        yield _collector(f"asyncbatched-{name}", setup, traits, 2)
