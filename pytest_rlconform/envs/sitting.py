"""What a stage works with: it plays trials, and compares two runs of one."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property

from ..core.outcomes import Outcome
from . import scripts
from .bench import SKIPPED, Bench, Tape, snapshot
from .calls import Call, plain
from .clerk import Clerk
from .dossier import TAPE_BYTES, Dossier
from .faults import Fault
from .frozen import Frozen, Path, differences, dotted, same
from .inspection import inspection_of, signature_of
from .minutes import Minutes
from .plan import Plan
from .routes import Lane
from .witness import Witnesses

_KNOWN_CLOCKS = ("info.episode.t", "info.final_info.episode.t")  # of RecordEpisodeStatistics
_ROUNDING = 1e-6


class Sitting(Clerk):
    def __init__(self, bench: Bench, plan: Plan) -> None:
        super().__init__(bench, plan)
        self.dossier = Dossier()
        bench.not_masks = plan.not_masks
        self.tapes: dict[int, Tape] = {}
        self.lanes: list[Lane] = []

    def begin(self, so_far: Minutes, loss: Fault | None = None, lost_twice: bool = False) -> None:
        """A new stage. `loss` is how its last sitting ended, if that was a hang or a crash."""
        self.minutes, self.so_far, self.suspected = Minutes(), so_far, ()
        self.loss, self.lost_twice = loss, lost_twice
        # The keys whose slight differences are reported already.
        self.quiet: set[str] = so_far.facts.get("quiet", set(_KNOWN_CLOCKS))
        self.minutes.facts["quiet"] = self.quiet
        self._settled: dict[Path, bool] = {}

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.bench.target)

    def ignores(self, path: Path) -> bool:
        names = (dotted(path), self.bench.driver.label(path)) if self.plan.ignore else ()
        patterns = (form.format(key) for key in self.plan.ignore for form in ("*.{}.*", "{}.*"))
        return any(fnmatchcase(f"{name}.", pattern) for pattern in patterns for name in names)

    def tape(self, number: int) -> Tape:
        """The plain run of one of the dossier's trials, kept while memory allows."""
        if number in self.tapes:
            return self.tapes[number]
        tape = self.bench.record(self.dossier.trials[number])
        if sum(map(len, [tape, *self.tapes.values()])) * self.dossier.frame_bytes < TAPE_BYTES / 5:
            self.tapes[number] = tape
        return tape

    def _is_settled(self, path: Path) -> bool:
        if path not in self._settled:
            noisy = path[0] == "info" and self.bench.driver.label(path) in self.quiet
            self._settled[path] = noisy or self.ignores(path)
        return self._settled[path]

    def contrast(self, first: Frozen, second: Frozen, at: int) -> Iterator[Fault]:
        """Soft, if it is in `info` alone or of rounding size."""
        for outcome, said in (("raised", "the call {}"), ("legal", "the action is {}")):
            if first.get(outcome) != second.get(outcome):
                words = [_in_words(frame, outcome) for frame in (first, second)]
                yield Fault(
                    "", "differs", said.format(f"{words[0]}, but {words[1]}"), at, (outcome,)
                )
                return
        for difference in differences(first, second, skip=self._is_settled):
            path, label = difference.path, self.bench.driver.label(difference.path)
            elements = difference.beyond(max(self.plan.tolerance, _ROUNDING))
            kind = "info" if path[0] == "info" else "differs" if elements.any() else "rounding"
            elements = elements if elements.any() else difference.beyond(self.plan.tolerance)
            if elements.any() and (kind == "differs" or label not in self.quiet):
                element, one, other = difference.shown(elements)
                message = f"{dotted(path)}{element} is {one}, but {other}"
                yield Fault("", kind, message, at, path, soft=kind != "differs")

    def compare(self, calls: Sequence[Call], tape: Tape | None = None, *checks: str) -> list[Fault]:
        """The disturbed run against the plain one: its first real difference, or slight ones."""
        expected = iter(self.bench.record(calls) if tape is None else tape)
        slight: dict[str, Fault] = {}
        steps = 0
        try:
            with closing(self.bench.play(calls)) as run:
                for index, frame in run:
                    if calls[index].extra:
                        continue
                    steps += calls[index].verb == "step" and frame is not SKIPPED
                    first, second = next(expected), snapshot(frame)
                    if same(first, second):
                        continue
                    for fault in self.contrast(first, second, index):
                        if not fault.soft:
                            self.suspect(*checks)
                            return [fault]
                        slight.setdefault(self.bench.driver.label(fault.path), fault)
                        self._settled[fault.path] = fault.kind == "info"  # once is enough
        finally:
            self._settled.clear()
            self.cover(steps, *checks)
        return list(slight.values())

    def report_difference(
        self,
        check: str,
        kind: str,
        when: str,
        calls: list[Call],
        faults: list[Fault],
        **more: object,
    ) -> None:
        """`when` ends the sentence "x is 1, but 2 ..."."""
        first = faults[0]

        def worded(fault: Fault) -> Fault:
            fields = {"rule": check.partition("/")[0], "message": f"{fault.message} {when}"}
            return replace(fault, **fields | more | ({} if fault.soft else {"kind": kind}))  # type: ignore[arg-type]

        def retry(fewer: list[Call]) -> tuple[Fault, int] | None:
            alike = [fault for fault in self.compare(fewer) if fault.kind == first.kind]
            return (worded(alike[0]), alike[0].at + 1) if alike else None

        if first.soft:
            key = self.bench.driver.label(first.path)
            more = more | {
                "fix": f"If {key} is meant to vary, as a clock is, list it under ignore."
            }
        signature = f"{first.kind}:{key}" if first.soft else kind
        self.report(worded(first), calls[: first.at + 1], retry, scripts.two_runs, check, signature)
        self.quiet |= {self.bench.driver.label(fault.path) for fault in faults if fault.soft}
        self._settled.clear()

    def try_disturbance(
        self,
        check: str,
        kind: str,
        when: str,
        calls: list[Call],
        tape: Tape | None = None,
        **more: object,
    ) -> bool:
        """Whether the disturbance changed the episodes."""
        faults = self.compare(calls, tape, check)
        if faults and not self.is_unsteady(check, calls[: faults[0].at + 1]):
            self.report_difference(check, kind, when, calls, faults, **more)
        return any(not fault.soft for fault in faults)

    def is_unsteady(self, check: str, calls: list[Call]) -> bool:
        """A difference that comes without the disturbance too is a fault of seeding."""
        calls = plain(calls)
        tape = self.bench.record(calls)
        for _ in range(3):
            if faults := self.compare(calls, tape):
                self.report_difference("ENV-10", "unseeded", "in a second run", calls, faults)
                if not faults[0].soft:
                    self.excuse(Outcome.BLOCKED, "episodes cannot be replayed (ENV-10)", check)
                    return True
        return False

    def report_breach(self, fault: Fault, calls: list[Call]) -> None:
        """A fault that one run shows."""
        key = fault.rule, signature_of(fault, self.bench.driver)

        def retry(fewer: list[Call]) -> tuple[Fault, int] | None:
            found = self.inspect(fewer).get(key)
            return (found[0], found[1] + 1) if found and found[0].soft == fault.soft else None

        self.report(fault, calls, retry)

    def inspect(self, calls: Sequence[Call]) -> dict[tuple[str, str], tuple[Fault, int]]:
        inspection = None
        with closing(self.bench.play(calls)) as run:
            for index, frame in run:
                inspection = inspection or inspection_of(self.bench.driver, self.ignores)
                if isinstance(frame, Fault):
                    inspection.note(replace(frame, at=index), index)
                    break
                if frame is not SKIPPED and calls[index].verb.startswith(("reset", "step", "look")):
                    inspection.see(index, frame)
            assert inspection
            inspection.flush()
        return inspection.found


def _in_words(frame: Frozen, outcome: str) -> str:
    if outcome == "legal":
        return "masked or past the end" if "legal" in frame else "legal"
    return f"fails ({frame['raised']})" if "raised" in frame else "works"
