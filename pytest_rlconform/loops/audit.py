"""`audit`: judge what a loop stored of the probe, and say what that could not show."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import UsageError
from . import observations, streams, values
from .arrays import columns_of
from .mistake import Mistake
from .table import Table


@dataclass(frozen=True)
class Audit:
    """An audit that found no mistake. `unseen` lists those that this data could not have shown."""

    rows: int
    envs: int
    episode_ends: int
    unseen: list[str]

    def __str__(self) -> str:
        counts = f"{self.rows} rows of {self.envs} sub-envs, with {self.episode_ends} episode ends"
        lines = [f"audit: no mistake in {counts}."]
        lines += ["  This data could not show:"] * bool(self.unseen)
        return "\n".join(lines + [f"  - {what}" for what in self.unseen])


def _mistakes(table: Table, *, cuts: bool, terminal_next: bool) -> Iterator[Mistake]:
    """Causes before their effects, since only the first is told."""
    yield from observations.unreadable(table)
    if table.stream:
        yield from streams.one_array(table)
    yield from observations.misjoined(table, terminal_next=terminal_next)
    if table.stream:
        yield from streams.lanes(table)
        yield from streams.order(table, cuts=cuts)
    yield from values.actions_and_rewards(table)
    yield from values.flags(table, cuts=cuts)


def _unseen(table: Table) -> list[str]:
    has, has_next = table.columns.__contains__, "next_observation" in table.observations
    env, outcome_known = table.start.env, has_next or table.stream
    time_limit = (table.ends & ~table.script.terminated).any()
    varied = has("action") and (table.columns["action"] != table.columns["action"][0]).any()
    needs = {
        "mistakes at an episode's end": [("a row that ends an episode", table.ends.any())],
        "the reset observation stored as the last": [("next_observation", has_next)],
        "truncation stored as termination": [
            ("terminated", has("terminated")),
            ("a row that a time limit ends", time_limit),
        ],
        "a truncation that is lost": [("truncated or done", has("truncated") or has("done"))],
        "wrong actions": [
            ("action", has("action")),
            ("next_observation, reward or stream=True", outcome_known or has("reward")),
            ("actions that differ", varied),
        ],
        "wrong rewards": [
            ("reward", has("reward")),
            ("next_observation, action or stream=True", outcome_known or has("action")),
        ],
        "sub-envs swapped": [("more than one sub-env", (env != env[0]).any())],
        "rows lost, doubled or out of order": [("stream=True", table.stream)],
    }
    lacking = {what: [name for name, met in some if not met] for what, some in needs.items()}
    return [f"{what} (needs {names[0]})" for what, names in lacking.items() if names]


def _require_something_to_judge(table: Table) -> None:
    flags = table.columns.keys() - {"action", "reward"}
    if not (len(table.observations) > 1 or table.stream or flags or len(table.columns) > 1):
        raise UsageError(
            "there is nothing to hold these observations against: add next_observation, the "
            "flags, action and reward, or stream=True"
        )


def audit(
    data: Any = None,
    /,
    *,
    observation: Any = None,
    action: Any = None,
    reward: Any = None,
    next_observation: Any = None,
    terminated: Any = None,
    truncated: Any = None,
    done: Any = None,
    episode_start: Any = None,
    valid: Any = None,
    stream: bool = False,
    cuts: bool = False,
    terminal_next: bool = True,
) -> Audit:
    """Judge rows that a loop on `probe_env` stored, and print what they could not show.

    Give the columns by name, with any leading shape, or `data`: a TensorDict, a Tianshou `Batch` or
    a dict. `valid` is false on rows that your learner ignores. `stream` says that the rows are all
    the steps of some stretch, in order. `cuts` lets the loop truncate or reset an episode early.
    Without `terminal_next`, a terminated row's next observation may be the reset observation.

    Raises a `Mistake`, which is an `AssertionError`, or for data that cannot be judged a
    `UsageError`, which is a `ValueError`.
    """
    __tracebackhide__ = True
    named = {
        "observation": observation,
        "action": action,
        "reward": reward,
        "next_observation": next_observation,
        "terminated": terminated,
        "truncated": truncated,
        "done": done,
        "episode_start": episode_start,
        "valid": valid,
    }
    sources = ({} if data is None else columns_of(data), named)
    given = {name: value for some in sources for name, value in some.items() if value is not None}
    if "observation" not in given:
        raise UsageError("there is nothing to audit: no observation was given")
    table = Table(given, stream=stream)
    _require_something_to_judge(table)
    if found := next(_mistakes(table, cuts=cuts, terminal_next=terminal_next), None):
        raise found
    envs = int((table.earlier < 0).sum())
    passed = Audit(table.size, envs, int(table.ends.sum()), _unseen(table))
    print(passed)
    return passed
