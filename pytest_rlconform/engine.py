"""Puts the parts together, once a run turns out to want them."""

import pytest

from .isolation.supervisor import Supervisor
from .registry import load_backends
from .results import Recorder
from .selection import Selection
from .settings import read_settings
from .suite import Suite
from .summary import Summary
from .verdicts import Verdicts

_SELECTION = pytest.StashKey[Selection]()


def start(config: pytest.Config, *, with_suite: bool) -> Selection:
    if _SELECTION in config.stash:
        return config.stash[_SELECTION]
    settings = read_settings(config)
    backends = load_backends(settings.backends or ["reference"], config.invocation_params.dir)
    selection = config.stash[_SELECTION] = Selection(backends)
    parts = [selection, Verdicts(settings), Supervisor(config, settings)]
    if with_suite:
        parts.append(Suite(config, settings.rules))
    if not hasattr(config, "workerinput"):  # under xdist, the controller reports
        recorder = Recorder(settings, backends, with_suite=with_suite)
        parts += [recorder, Summary(recorder, settings, with_suite=with_suite)]
    for part in parts:
        config.pluginmanager.register(part, f"rlconform-{type(part).__name__.lower()}")
    return selection
