"""`probe_env`. Importing this module registers the probe's ids with Gymnasium."""

import itertools
import multiprocessing
import operator
import os
from dataclasses import replace
from typing import Any, Literal

import gymnasium

from .backends.gym_probe import GymProbe
from .errors import UsageError, unknown
from .loops.probe import ACTIONS, OBSERVATIONS, LoopProbe

_APIS = ("gymnasium", "torchrl", "pettingzoo")
_NUMBERS = 2**22  # times the agents, still exact in float32
_AGENTS = 3
_unnumbered = itertools.count()


def _fresh_number() -> int:
    """Workers all count from zero, so theirs also depend on the process."""
    worker = os.getpid() if multiprocessing.parent_process() else 0
    return (worker * 64 + next(_unnumbered)) % _NUMBERS


def probe_env(
    number: int | None = None,
    *,
    api: Literal["gymnasium", "torchrl", "pettingzoo"] = "gymnasium",
    observation: Literal["flat", "dict", "image"] = "flat",
    action: Literal["discrete", "continuous"] = "discrete",
) -> Any:
    """An env to run your own loop on, so that `audit` can judge what it stores.

    Give each sub-env its own `number`, or none, and it takes a fresh one. The PettingZoo form is a
    parallel env of three agents, whose episodes end at different steps.
    """
    asked = [("api", api, _APIS), ("observation", observation, OBSERVATIONS)]
    for kind, name, known in [*asked, ("action", action, ACTIONS)]:
        if name not in known:
            raise unknown(kind, str(name), known)
    number = _fresh_number() if number is None else operator.index(number)
    if not 0 <= number < _NUMBERS:
        raise UsageError(f"a probe's number must lie from 0 to {_NUMBERS - 1}, not {number}")
    probe = LoopProbe(number, OBSERVATIONS[observation], ACTIONS[action])
    if api == "torchrl":
        from .backends.torchrl.probe import TorchProbe

        return TorchProbe(probe)
    if api == "pettingzoo":
        from .loops.pettingzoo_probe import ParallelProbe

        return ParallelProbe([replace(probe, env=number * _AGENTS + n) for n in range(_AGENTS)])
    return GymProbe(probe)


for _observation, _action in itertools.product(OBSERVATIONS, ACTIONS):
    _words = (word.title() for word in (_observation, _action) if word not in ("flat", "discrete"))
    gymnasium.register(
        f"Probe{''.join(_words)}-v0",
        f"{__name__}:probe_env",
        kwargs={"observation": _observation, "action": _action},
    )
