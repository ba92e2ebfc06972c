"""Judges the contract and ownership on every call, a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from .drivers.driver import Driver, Frame
from .faults import Fault
from .frozen import Frozen, Path, differences, dotted, freeze, same, weight

_BATCH_BYTES = 4_000_000
_LARGEST_BATCH = 1024


class Inspection:
    """`found` holds each kind of fault once, with the last call that it takes to show it."""

    def __init__(self, driver: Driver, ignores: Callable[[Path], bool]) -> None:
        self.driver, self.ignores = driver, ignores
        self.found: dict[tuple[str, str], tuple[Fault, int]] = {}
        self.at: list[int] = []
        self.frames: list[Frame] = []
        self.snapshots: list[Frozen] = []
        self.loans: list[tuple[int, Path, Any, Frozen]] = []
        self.judged = 0  # the first frames are kept over from the last batch
        self.room = 2
        self.heaviest = 1

    def see(self, at: int, frame: Frame) -> None:
        self.at.append(at)
        self.frames.append(frame)
        self.snapshots.append(freeze(frame))
        driver = self.driver
        if driver.loan:
            self.loans.append((at, *driver.loan))
            driver.loan = None
        if len(self.at) >= self.room:
            self.flush()

    def note(self, fault: Fault, until: int) -> None:
        key = fault.rule, signature_of(fault, self.driver)
        if key not in self.found or (self.found[key][0].soft and not fault.soft):
            self.found[key] = fault, until

    def flush(self) -> None:
        if not self.at:
            return
        for fault in self.driver.judge(self.snapshots[self.judged :]):
            at = self.at[self.judged + fault.at]
            self.note(replace(fault, at=at), at)
        for fault in (*self._changed_arguments(), *self._changed_returns()):
            self.note(fault, self.at[-1])
        self.heaviest = max(self.heaviest, weight(self.snapshots[-1]))
        batch = max(8, min(_LARGEST_BATCH, _BATCH_BYTES // self.heaviest))
        # The latest are looked at once more, since it is later calls that would change them.
        self.judged = min(len(self.at), max(4, batch // 64))
        self.room = self.judged + batch
        self.loans = self.loans[-2:]
        for kept in (self.at, self.frames, self.snapshots):
            del kept[: -self.judged]

    def _changes(self, then: Frozen, now: Frozen, root: Path) -> Iterator[tuple[Path, str]]:
        for difference in differences(then, now, root):
            if not self.ignores(difference.path):
                element, before, after = difference.shown(difference.beyond(0))
                yield (
                    difference.path,
                    f"{dotted(difference.path)}{element} was {before}, and is {after}",
                )

    def _changed_returns(self) -> Iterator[Fault]:
        now = list(map(freeze, self.frames))
        if same(now, self.snapshots):
            return
        roots: set[str] = set()
        for at, then, later in zip(self.at, self.snapshots, now, strict=True):
            for root in then.keys() - roots:
                for path, said in self._changes(then[root], later[root], (root,)):
                    roots.add(root)
                    soft = root in self.driver.reused_by_design
                    message = f"{said} after later calls"
                    yield Fault("ENV-19", "overwritten", message, at, path, soft, watch="returned")
                    break

    def _changed_arguments(self) -> Iterator[Fault]:
        for at, root, given, then in self.loans:
            for path, said in self._changes(then, freeze(given), root):
                message, soft = f"{said} once the env has had it", self.driver.library != "torchrl"
                yield Fault("ENV-20", "argument-changed", message, at, path, soft, watch="given")
                return


def signature_of(fault: Fault, driver: Driver) -> str:
    return f"{fault.kind}:{driver.label(fault.path)}".removesuffix(":")
