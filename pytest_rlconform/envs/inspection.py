"""Judges the contract and ownership on every call, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from .columns import Column
from .drivers.driver import Driver, Frame
from .faults import Fault
from .frozen import (
    ABSENT,
    ATOMS,
    Frozen,
    Path,
    differences,
    dotted,
    freeze,
    same,
    weight,
)

_BATCH_BYTES = 4_000_000
_LARGEST_BATCH = 1024


def _are_flat_dicts(values: list[Any]) -> bool:
    """Each of those compares as its own snapshot would."""
    items = chain.from_iterable(map(dict.values, values))
    return set(map(type, values)) == {dict} and ATOMS.issuperset(map(type, items))


class Inspection:
    """`found` holds each kind of fault once, with the last call that it takes to show it."""

    unwatched: Sequence[str] = ()

    def __init__(self, driver: Driver, ignores: Callable[[Path], bool]) -> None:
        self.driver, self.ignores = driver, ignores
        self.found: dict[tuple[str, str], tuple[Fault, int]] = {}
        self.seen: list[tuple[Any, ...]] = []
        self.loans: list[tuple[int, Path, Any, Frozen]] = []
        self.room = 2
        self.heaviest = 1

    def see(self, at: int, frame: Frame) -> None:
        self.seen.append((at, frame, freeze(frame)))
        if self.driver.loan or len(self.seen) >= self.room:
            self._look_up(at)

    def _look_up(self, at: int) -> None:
        if self.driver.loan:
            self.loans.append((at, *self.driver.loan))
            self.driver.loan = None
        if len(self.seen) >= self.room:
            self.flush()

    def _column(self, at: Sequence[int], frames: Sequence[Frame], snapshots: list[Any]) -> Column:
        return Column((), snapshots[0], at, types={dict})

    def note(self, fault: Fault, until: int) -> None:
        key = fault.rule, signature_of(fault, self.driver)
        if key not in self.found or (self.found[key][0].soft and not fault.soft):
            self.found[key] = fault, until

    def flush(self) -> None:
        if not self.seen:
            return
        at, frames, *snapshots = zip(*self.seen, strict=True)
        column = self._column(at, frames, snapshots)
        for fault in self.driver.judge(column):
            self.note(fault, fault.at)
        changed = self._changed_returns(frames, column)
        for fault in (*self._changed_arguments(), *changed):
            self.note(fault, at[-1])
        self.heaviest = max(self.heaviest, sum(weight(part[-1]) for part in snapshots))
        batch = max(8, min(_LARGEST_BATCH, _BATCH_BYTES // self.heaviest))
        # The latest are looked at once more, since it is later calls that would change them.
        kept = min(len(at), max(4, batch // 64))
        self.room = kept + batch
        self.loans = self.loans[-2:]
        del self.seen[:-kept]

    def _changes(self, then: Frozen, now: Frozen, root: Path) -> Iterator[tuple[Path, str]]:
        for difference in differences(then, now, root):
            if not self.ignores(difference.path):
                element, before, after = difference.shown(difference.beyond(0))
                # Of a key that came or went, it is the dict that has changed.
                whole = difference.first is ABSENT or difference.second is ABSENT
                said = f"{dotted(difference.path)}{element} was {before}, and is {after}"
                yield difference.path[: -1 if whole else None], said

    def _changed_returns(self, frames: Sequence[Frame], snapshots: Column) -> Iterator[Fault]:
        for root in self.driver.returns:
            then = snapshots[root]
            if then.types <= ATOMS or root in self.unwatched:
                continue
            having = frames if len(then.at) == len(frames) else [f for f in frames if root in f]
            now = list(map(itemgetter(root), having))
            if not (then.types == {dict} and _are_flat_dicts(now)):  # as most infos are
                now = list(map(freeze, now))
            if same(list(then.values), now):
                continue
            for at, old, new in zip(then.at, then.values, now, strict=True):
                if change := next(self._changes(old, new, (root,)), None):
                    soft, message = (
                        root in self.driver.reused_by_design,
                        f"{change[1]} after later calls",
                    )
                    yield Fault(
                        "ENV-19", "overwritten", message, at, change[0], soft, watch="returned"
                    )
                    break

    def _changed_arguments(self) -> Iterator[Fault]:
        for at, root, given, then in self.loans:
            for path, said in self._changes(then, freeze(given), root):
                message, soft = f"{said} once the env has had it", self.driver.library != "torchrl"
                yield Fault("ENV-20", "argument-changed", message, at, path, soft, watch="given")
                return


class _ScalarInspection(Inspection):
    """For envs whose rewards and flags are scalars, and so need no snapshot. Among them are the
    envs whose steps are so quick that the difference shows."""

    unwatched = ("reward", "terminated", "truncated")

    def see(self, at: int, frame: Frame) -> None:
        info = frame["info"]
        kept = {} if type(info) is dict and not info else freeze(info)
        self.seen.append((at, frame, freeze(frame["observation"]), kept))
        if self.driver.loan or len(self.seen) >= self.room:
            self._look_up(at)

    def _column(self, at: Sequence[int], frames: Sequence[Frame], snapshots: list[Any]) -> Column:
        observations, infos = snapshots
        parts = [Column(("observation",), observations, at), Column(("info",), infos, at)]
        for key, at_reset in (("reward", 0.0), ("terminated", False), ("truncated", False)):
            part = Column((key,), list(map(dict.get, frames, repeat(key), repeat(at_reset))), at)
            parts.append(
                part if part.types <= ATOMS else Column((key,), list(map(freeze, part.values)), at)
            )
        return Column.of_parts(parts, at)


def inspection_of(driver: Driver, ignores: Callable[[Path], bool]) -> Inspection:
    return (_ScalarInspection if driver.has_scalar_outcomes else Inspection)(driver, ignores)


def signature_of(fault: Fault, driver: Driver) -> str:
    return f"{fault.kind}:{driver.label(fault.path)}".removesuffix(":")
