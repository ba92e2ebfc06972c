"""The one engine behind `rlconform certify`, `--rl-env` and Python's `certify`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .certificate import Certificate, issue
from .drivers import driver_for
from .plan import Plan
from .proceedings import Proceedings, Progress
from .target import Target


class _Built:
    """An env that is there already."""

    def __init__(self, env: Any) -> None:
        self.env, self.__qualname__ = env, type(env).__qualname__

    def __call__(self) -> Any:
        return self.env


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr or not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would be in the way of forking
    with tqdm(
        total=100, leave=False, bar_format="{percentage:3.0f}% {bar:30} {elapsed} {desc}"
    ) as bar:

        def show(stage: str, done: float) -> None:
            bar.n = max(bar.n, 100 * done)
            bar.set_description_str(stage)

        yield show


def run(target: Target, plan: Plan, *, echo: bool = False) -> Certificate:
    with _progress_bar() as progress:
        proceedings = Proceedings(target, plan, progress, echo=echo)
        proceedings.run()
    return issue(target.name, plan, proceedings.minutes, proceedings.capped, proceedings.seconds)


def certify(target: Callable[..., Any] | str, **settings: Any) -> Certificate:
    """Certify the env that a factory or class makes, or one named as on the command line.

    The settings are the fields of `Plan`, such as `arguments={"size": 8}` or `steps=50_000`.
    The certificate is false if a finding stands, so a test can `assert certify(make)`. Raises
    `UsageError` if the env does not load.
    """
    if mistaken := settings.keys() - Plan.__dataclass_fields__.keys():
        raise UsageError(
            f"certify has no setting {min(mistaken)!r}; the env's own go in arguments={{...}}"
        )
    plan = Plan(**settings)
    if driver_for(target):
        return run(Target(_Built(target)), replace(plan, single_instance=True))
    if not callable(target) and not isinstance(target, str):
        raise UsageError(f"certify takes a function or class that makes an env, not {target!r}")
    return run(Target(target, Path.cwd(), plan.arguments), plan)
