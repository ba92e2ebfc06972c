"""Puts the parts together, once a run turns out to want them."""

import pytest

from .errors import UsageError
from .gate.baseline import Baseline
from .host_checks import HostChecks
from .isolation.supervisor import Supervisor
from .options import OPTIONS
from .recorder import Recorder
from .registry import STACKS_ONLY, load_backends
from .scope import Scope
from .selection import Selection
from .settings import Settings
from .shards import Shard
from .suite import Suite
from .summary import Summary
from .verdicts import Verdicts

_SELECTION = pytest.StashKey[Selection]()


def start(config: pytest.Config, *, with_suite: bool) -> Selection:
    try:
        return config.stash.get(_SELECTION, None) or _start(config, with_suite=with_suite)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


def _start(config: pytest.Config, *, with_suite: bool) -> Selection:
    typed = {key: config.getoption(f"--rl-{key}") for key in OPTIONS}
    settings = Settings(typed, config.invocation_params.dir, config.rootpath)
    suite = Suite(config, settings) if with_suite else None
    names = settings.backends
    if suite and not suite.rules:  # with an env alone, these name stacks, and may have no roles
        names = [name for name in names if name.lower() not in STACKS_ONLY]
    backends = load_backends(
        names or ["reference"], config.invocation_params.dir, thorough=settings.thorough
    )
    selection = config.stash[_SELECTION] = Selection(backends)
    baseline = Baseline.of(settings)
    scope = Scope(config, settings, with_suite=with_suite)
    parts = [
        scope,
        HostChecks(settings),
        Verdicts(settings, baseline),
        Supervisor(config, settings),
    ]
    parts += [suite] if suite else []
    parts += [Shard(*settings.shard)] if settings.shard else []
    if not hasattr(config, "workerinput"):  # under xdist, the controller reports
        recorder = Recorder(settings, backends, baseline, scope)
        parts += [recorder, Summary(recorder, settings, with_suite=with_suite)]
    for part in parts:
        config.pluginmanager.register(part, f"rlconform-{type(part).__name__.lower()}")
    return selection
