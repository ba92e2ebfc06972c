"""Keep all that passes between a check and a vector env, to see later whether it has changed."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pytest_rlconform.core.compare import show
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Violation, arrived
from pytest_rlconform.core.probe import Probe
from pytest_rlconform.core.roles.envs import EnvTrait, FullVectorEnv
from pytest_rlconform.core.rows import Leaves, Rows, join

from .stepping import Stepper

_OBSERVATIONS = ("observation", "next_observation")


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Arrays of objects hold dicts and arrays in their turn."""
    if isinstance(value, dict):
        children = list(value.items())
    elif isinstance(value, tuple | list) or (np.ndim(value) and value.dtype == np.dtype(object)):
        children = list(enumerate(value))
    else:
        yield path, np.asarray(value).copy()
        return
    for name, child in children:
        yield from _leaves(child, join(path, str(name)))


class Kept(NamedTuple):
    kind: str
    call: int
    value: Any
    then: Leaves


class Watcher:
    """Stands in for the env."""

    def __init__(self, make: Maker[FullVectorEnv], probe: Probe) -> None:
        self.probe, self.size = make.fitted(probe), make.size
        self.env = make(self.probe.times(make.size))
        self.autoreset = self.env.autoreset
        self.kept: list[Kept] = []
        self.calls = 0
        self.sees_natives = make.has(EnvTrait.WATCHED)
        if self.sees_natives:
            self.env.watch = self.keep

    def __getattr__(self, name: str) -> Callable[..., Rows]:
        def call(*arguments: Any) -> Rows:
            self.calls += 1
            self.keep("argument", arguments)
            rows: Rows = getattr(self.env, name)(*arguments)
            if not self.sees_natives:
                observations = rows.select(*_OBSERVATIONS).columns
                self.keep("observation", observations)
                self.keep("result", {k: rows[k] for k in rows.columns if k not in observations})
            return rows

        return call

    def stepper(self) -> Stepper:
        env: Any = self
        return Stepper(env, self.probe, self.size)

    def keep(self, kind: str, value: Any) -> None:
        self.kept.append(Kept(kind, self.calls, value, dict(_leaves(value))))

    def judge(self, kind: str, signature: str) -> None:
        chosen = [kept for kept in self.kept if kept.kind == kind]
        arrived(any(kept.then for kept in chosen), f"an {kind} was seen")
        for _, call, value, then in chosen:
            now = dict(_leaves(value))
            for path in then | now:
                if path not in then or path not in now or not np.array_equal(then[path], now[path]):
                    was, is_ = (show(at[path]) if path in at else "absent" for at in (then, now))
                    where = f"call {call}, {join(kind, path)}"
                    raise Violation(signature, f"{where}: it was {was}, and is now {is_}")
