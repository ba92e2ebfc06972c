"""The caller's side of certifying: ask for each stage in turn, and decide what a loss means."""

import math
import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..core.outcomes import Outcome
from ..errors import UsageError
from ..isolation.client import Keeper
from ..isolation.messages import Brief, Reply, start_method
from .examiner import BUILDING, LOADING, Examiner, Request
from .faults import Fault, authors_line, described
from .meter import shared_count
from .minutes import Finding, Minutes
from .plan import Plan
from .rules import ENV_RULES
from .stages import Stage, stages_for
from .stages.independence import NO_DISPLAY
from .target import Target

_HANG_SECONDS = 10.0  # longer than the suite's: a simulator may wait for a socket
_STACK_LINE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})")  # of faulthandler
# The stage's name, and the share of the work that is done.
Progress = Callable[[str, float], object]


class Proceedings:
    def __init__(self, target: Target, plan: Plan, progress: Progress, *, echo: bool) -> None:
        self.target, self.plan, self.progress = target, plan, progress
        self.minutes = Minutes()
        self.capped: list[str] = []
        self.seconds: dict[Stage, float] = {}
        method = start_method(plan.start_method)
        self.brief = Brief(method, plan.hang_seconds or _HANG_SECONDS, echo, self_limiting=True)

    def run(self) -> None:
        with tempfile.TemporaryDirectory(prefix="rlc-", ignore_cleanup_errors=True) as folder:
            self.count = shared_count(Path(folder, "count"))
            examiner = Examiner(self.target, self.plan, Path(folder))
            if not self.brief.forks:
                try:
                    examiner.parcel.pack()
                except Exception as error:
                    raise UsageError(
                        f"the factory cannot be sent to another process: {described(error)}"
                    ) from None
            self.keeper = Keeper(self.brief, examiner)
            try:
                self._open()
                self._sit_all(stages_for(self.plan, self.minutes.facts.get("library", "")))
            finally:
                self.keeper.stop()

    def _ask(self, request: Request, meanwhile: Callable[[], object] = tuple) -> Reply:
        reply = self.keeper.ask(request, meanwhile)
        if isinstance(reply.answer, UsageError):
            raise reply.answer
        return reply

    def _open(self) -> None:
        for name in (LOADING, BUILDING):
            self.progress(name, 0)
            reply = self._ask(Request(name, self.minutes, math.inf))
            if reply.loss and name == LOADING:
                fault = _fault_for(reply)
                raise UsageError(
                    f"{self.target.name} did not load: {fault.message}\n{fault.source}"
                )
            self._file(reply, ["ENV-9/default"], "building the env")

    def _sit_all(self, stages: list[Stage]) -> None:
        deadline = time.monotonic() + self.plan.time_cap
        for number, stage in enumerate(stages):
            if self._is_excused(stage):
                continue

            def show(stage: Stage = stage, number: int = number) -> None:
                within = min(self.count[0] / self.plan.budget, 1)
                done = (
                    0.3 * within if not number else 0.3 + 0.7 * (number - 1 + within) / len(stages)
                )
                self.progress(stage.name, done)

            started = time.monotonic()
            self._sit(stage, max((deadline - started) * stage.share, self.plan.time_cap / 40), show)
            self.seconds[stage] = time.monotonic() - started

    def _is_excused(self, stage: Stage) -> bool:
        facts = self.minutes.facts
        reason, outcome = facts.get("stopped"), Outcome.BLOCKED
        if stage.name != "exploring" and not reason and not facts.get("steps"):
            reason = "no step succeeded"
        if facts.get("nondeterministic"):
            facts["unreplayable"] = "the env's spec says that it is nondeterministic"
            outcome = outcome if reason else Outcome.UNSUPPORTED
        reason = reason or (stage.replays and facts.get("unreplayable"))
        if reason:
            self.minutes.absorb(Minutes(excused=dict.fromkeys(stage.keys, (outcome, reason))))
        return bool(reason)

    def _sit(self, stage: Stage, seconds: float, show: Callable[[], None]) -> None:
        request = Request(stage, self.minutes.in_brief(), seconds)
        reply = self._ask(request, show)
        if not _is_the_envs_loss(reply):
            self._file(reply, stage.keys or ["ENV-10/default"], stage.name)
        elif stage.name == "rendering" and _lacks_a_display(reply):
            reason = Outcome.BLOCKED, "nothing can be rendered here: the graphics library crashed"
            self.minutes.absorb(Minutes(excused=dict.fromkeys(stage.keys, reason)))
        else:
            check = stage.keys[0] if stage.survivable else "ENV-9/default"
            fault = replace(_fault_for(reply), rule=check.partition("/")[0])
            request = replace(request, seconds=math.inf)
            if fault.rule == "ENV-23":
                self._blame_a_route(replace(request, loss=fault), check, show)
                return
            if not self.minutes.facts["single_instance"]:
                self._retrace(request, fault, show, is_first=stage.name == "exploring")
            self._file(reply, [check], stage.name)  # unless retracing has told it better

    def _retrace(
        self, request: Request, fault: Fault, show: Callable[[], None], *, is_first: bool
    ) -> None:
        """Sit the stage again up to the fatal call, for the seed and actions that lead there."""
        # A new runner has less in store than the lost one had, so it counts its calls anew.
        if is_first or _is_the_envs_loss(self._ask(request, show)):
            again = self._ask(replace(request, loss=fault, fatal=self.count[0]), show)
            if isinstance(again.answer, Minutes):
                self.minutes.absorb(again.answer)

    def _blame_a_route(self, request: Request, check: str, show: Callable[[], None]) -> None:
        again = self._ask(request, show)
        if again.loss:
            again = self._ask(replace(request, lost_twice=True), show)
        self._file(again, [check], "replaying through a stack")

    def _file(self, reply: Reply, checks: list[str], doing: str) -> None:
        if isinstance(reply.answer, Minutes):
            self.minutes.absorb(reply.answer)
            self.capped += [doing] * reply.answer.capped
        elif _is_the_envs_loss(reply):
            fault, rule = _fault_for(reply), ENV_RULES[checks[0].partition("/")[0]]
            outcome = "fail" if rule.level == "must" else "warn"
            finding = Finding(
                rule.id,
                outcome,
                fault.kind,
                fault.message,
                rule.harm,
                fault.fix,
                where=f"while {doing}",
                source=fault.source,
            )
            self.minutes.absorb(Minutes({checks[0]: [finding]}))
            if rule.id == "ENV-9":
                self.minutes.facts["stopped"] = (
                    f"the env {'hung' if fault.kind == 'hang' else 'crashed'} (ENV-9)"
                )
        else:
            cause = reply.loss.message if reply.loss else str(reply.answer)
            self.minutes.absorb(Minutes(excused=dict.fromkeys(checks, (Outcome.ERROR, cause))))
            if doing in ("building the env", "exploring") or reply.loss:
                self.minutes.facts["stopped"] = "the suite itself failed"


def _is_the_envs_loss(reply: Reply) -> bool:
    return reply.loss is not None and reply.loss.outcome is Outcome.FAIL


def _lacks_a_display(reply: Reply) -> bool:
    return bool(reply.loss and NO_DISPLAY.search(reply.loss.details + reply.output))


def _fault_for(reply: Reply) -> Fault:
    assert reply.loss
    crashed = reply.loss.signature == "crash"
    # The runner's stack comes first, and within it the thread that was at fault.
    details = reply.loss.details.partition("a worker:")[0]
    stack = details[max(details.find("Current thread"), 0) :].partition("\n\n")[0]
    stack = _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), stack)
    frames = [(file, int(line), function) for file, line, function in _STACK_LINE.findall(stack)]
    said = reply.loss.message.replace("the check's", "the env's").replace("the check", "the env")
    fix = ENV_RULES["ENV-9"].fix
    fix += "" if crashed else " If it is only slow, raise hang-seconds."
    message = said.replace("no env moved", "the call did not return")
    return Fault(
        "ENV-9", "crash" if crashed else "hang", message, source=authors_line(frames)[1], fix=fix
    )
