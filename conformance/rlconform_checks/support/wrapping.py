"""Drive wrapped envs, and record what came out of the wrapper beside what happened beneath it."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import Unsupported, arrived, require
from pytest_rlconform.core.probe import LONG, VARIED, Episode
from pytest_rlconform.core.roles.wrapper import Learner, Reply, Wrapper
from pytest_rlconform.core.rows import Array, Leaves, is_under, under
from pytest_rlconform.core.stamp import Stamp
from pytest_rlconform.core.traits import Trait
from pytest_rlconform.core.wrapping.layers import layer_of
from pytest_rlconform.core.wrapping.models import Event
from pytest_rlconform.core.wrapping.probe import Journal, WrappedProbe
from pytest_rlconform.core.wrapping.scenes import Spread

Script = tuple[Episode, ...]
SEED, OTHER_SEED = 7, 1_007
_ACTIONS = 23
# A script for each sub-env; the last serves any further ones.
UNEVEN = [VARIED[env:] + VARIED[:env] for env in range(3)]
TOGETHER = [(VARIED[0], VARIED[2], VARIED[4], VARIED[3], VARIED[1])]
ENDLESS = [LONG]


class Call(NamedTuple):
    reply: Reply
    rows: list[Leaves]  # a copy of what the reply held at first


def snapshot(reply: Reply) -> list[Leaves]:
    return [{key: np.array(value) for key, value in row.items()} for row in reply()]


@contextmanager
def unless_refused(make: Maker[Wrapper]) -> Iterator[None]:
    with make.may_refuse() as attempt:
        yield
    if attempt.refusal:
        raise Unsupported(f"the wrapper refuses: {attempt.refusal}")


class Session:
    """`salt` changes the data of sub-env 0. `shows` is the probe's, by sub-env."""

    def __init__(
        self,
        make: Maker[Wrapper],
        scripts: Sequence[Script] = UNEVEN,
        *,
        salt: int = 0,
        shows: Mapping[int, Mapping[tuple[int, int], Stamp | int]] | None = None,
        spread: Spread | None = None,
    ) -> None:
        self.make, self.layer = make, layer_of(make.variant)
        self.everyone = list(range(make.size))
        folder = Path(tempfile.mkdtemp(dir=make.rig.folder))
        self.probes = [
            WrappedProbe(
                env,
                replace(self.layer.scene, spread=spread or self.layer.scene.spread),
                self.layer.action,
                scripts[min(env, len(scripts) - 1)],
                journal=Journal(folder / str(env)),
                salt=0 if env else salt,
                shows=(shows or {}).get(env, {}),
            )
            for env in self.everyone
        ]
        with unless_refused(make):
            self.wrapper = make(self.probes)
        self.choices = self.wrapper.actions(_ACTIONS)
        self.frozen = False
        self.rewind()

    def rewind(self) -> None:
        self.calls: list[Call] = []
        self.seen: list[Event] = []
        self.truth: list[Event] = []
        self.stamps: list[Stamp] = []  # one for each event of the truth
        self.actions: list[tuple[Array, Array]] = []  # as passed, and a copy
        self.pending: set[int] = set()  # ended, and waiting for a next-step autoreset
        self._read = [0 for _ in self.probes]  # entries of each journal
        for probe in self.probes:
            probe.journal.rewind()

    def start(self, seed: int = SEED) -> "Session":
        """A seeded reset, from which the probes replay their first episodes."""
        self.rewind()
        random.seed(seed)
        np.random.seed(seed)
        self.reset(seed=seed)
        return self

    def reset(self, envs: Sequence[int] | None = None, seed: int | None = None) -> None:
        chosen = envs or self.everyone
        with unless_refused(self.make):
            reply = self.wrapper.reset(None if chosen == self.everyone else chosen, seed)
        for env, row in self._record(reply, chosen, asked=True):
            self.seen.append(Event(len(self.calls), env, under(row, "observation")))
        self.pending -= set(chosen)

    def step(self, envs: Sequence[int] | None = None) -> None:
        chosen, turn = envs or self.everyone, len(self.actions)
        action = np.stack([self.choices[(turn + 5 * env) % _ACTIONS] for env in chosen])
        self.actions.append((action, given := action.copy()))
        ended = []
        for at, (env, row) in enumerate(self._record(self.wrapper.step(action, envs), chosen)):
            event = Event(
                len(self.calls),
                env,
                under(row, "next_observation"),
                None if env in self.pending else given[at],
                float(row["reward"]),
                bool(row["terminated"]),
                bool(row["truncated"]),
                {k: v for k, v in row.items() if k.startswith(("info.", "episode.", "group."))},
            )
            self.seen.append(event)
            if event.ends and self.wrapper.autoreset == "same-step":
                self.seen.append(Event(event.call, env, under(row, "observation")))
            ended += [env] * event.ends
        if self.wrapper.autoreset == "next-step":
            self.pending = self.pending - set(chosen) | set(ended)
        elif self.wrapper.autoreset == "caller" and ended:
            self.reset(ended)

    def run(self, steps: int = 10) -> "Session":
        for _ in range(steps):
            self.step()
        return self

    def run_episodes(self) -> "Session":
        self.start().run()
        arrived(any(event.ends for event in self.seen), "an episode ends")
        return self

    def run_to_an_end(self) -> "Session":
        """Under next-step autoreset, this leaves a reset pending."""
        for _ in range(20):
            before = len(self.seen)
            self.step()
            if any(event.ends for event in self.seen[before:]):
                return self
        arrived(False, "an episode ends")
        return self

    def freeze(self) -> None:
        cast(Learner, self.wrapper).freeze()
        self.frozen = True

    def stream(self, env: int) -> list[Event]:
        return [event for event in self.seen if event.env == env]

    def beneath(self, step: Event) -> list[tuple[Event, Stamp]]:
        """The sub-env's own steps in the call that gave `step`, up to any reset."""
        own = []
        for event, stamp in zip(self.truth, self.stamps, strict=True):
            if (event.call, event.env) == (step.call, step.env):
                if event.starts:
                    break
                own.append((event, stamp))
        return own

    def folded(self, event: Event) -> Event:
        folds = self.make.has(Trait.FOLDS_FLAGS) and event.terminated
        return replace(event, truncated=False) if folds else event

    def read_journals(self, *, asked: bool = False) -> None:
        for probe in self.probes:
            entries = probe.journal.read(self._read[probe.env])
            self._read[probe.env] += len(entries)
            for (stamp, action), following in zip_longest(entries, entries[1:]):
                details: dict[str, Any] = {"asked": asked}
                if action is not None:
                    effect = probe.effect(stamp, action)
                    stamp = effect.stamp
                    details = {k: getattr(effect, k) for k in ("reward", "terminated", "truncated")}
                    details |= {"action": action, "extras": {"info.tag": stamp.tag}}
                    details["apart"] = effect.ended and self.wrapper.autoreset == "same-step"
                elif following and following[1] is None:
                    continue  # a reset that the library made unseen
                leaves = probe.leaves(stamp)
                event = Event(len(self.calls), probe.env, leaves, frozen=self.frozen, **details)
                self.truth.append(event)
                self.stamps.append(stamp)

    def _record(
        self, reply: Reply, envs: Sequence[int], *, asked: bool = False
    ) -> Iterator[tuple[int, Leaves]]:
        rows = snapshot(reply)
        self.calls.append(Call(reply, rows))
        message = f"call {len(self.calls)} gave {len(rows)} rows for {len(envs)} sub-envs"
        require(len(rows) == len(envs), "wrong-shape", message)
        self.read_journals(asked=asked)
        return zip(envs, rows, strict=True)


def where(event: Event) -> str:
    what = "reset" if event.starts else "last step" if event.ends else "step"
    return f"call {event.call}, the {what} of sub-env {event.env}"


def family(key: str) -> str:
    """What a signature calls a column."""
    return "observation" if is_under(key, "observation") else key.partition(".")[0]
