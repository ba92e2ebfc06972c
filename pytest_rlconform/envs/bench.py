"""Builds instances, and plays a trial's calls on them. It never makes an illegal call."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import Any

from ..core.outcomes import Blocked
from ..errors import UsageError
from .calls import Call
from .drivers import KNOWN, driver_for
from .drivers.driver import Driver, Frame
from .faults import Fault, described, fault_for, their_traceback
from .frozen import Frozen, freeze, show
from .generators import seed_globals
from .meter import Meter
from .target import Target

SKIPPED: Frame = {"legal": False}
Tape = list[Frozen]


class Bench:
    def __init__(self, target: Target, meter: Meter, *, single: bool = False) -> None:
        self.target, self.meter, self.single = target, meter, single
        self.kind: type[Driver]
        self.driver: Driver  # the latest, for what is the same of all
        self.not_masks: Sequence[str] = ()
        self.arguments: dict[str, Any] = {}  # beyond the user's own
        self.trail: Sequence[Call] = ()  # what is being played, in case a call is fatal
        self.position = -1

    def first_build(self) -> Driver:
        """Raises a `UsageError` if there is no env, and a `Fault` if it declares no spaces."""
        self.meter.tick()
        try:
            env = self.target.build()
        except (Exception, SystemExit) as error:
            if isinstance(error, UsageError):
                raise
            cause = their_traceback(error)
            raise UsageError(f"{self.target.name} could not be built:\n{cause}") from None
        if (kind := driver_for(env)) is None:
            made = "None" if env is None else f"a {type(env).__module__}.{type(env).__qualname__}"
            raise UsageError(f"{self.target.name} made {made}, which is none of {KNOWN}")
        self.kind, self.driver = kind, kind(env, self.not_masks)
        self.driver.declare()
        if not self.single:
            with suppress(Blocked):
                second = self.build()
                # Such as `lambda: env`, of which nothing new can be had.
                self.single = _innermost(second.env) is _innermost(env)
                self.release(second)
        return self.driver

    def build(self) -> Driver:
        if self.single:
            return self.driver
        self.meter.tick()
        try:
            driver = self.kind(self.target.build(**self.arguments), self.not_masks)
            driver.declare()
        except (Exception, SystemExit) as error:
            advice = "if there can be only one, use single-instance mode"
            given = f" with {show(self.arguments)}" if self.arguments else ""
            raise Blocked(
                f"building another instance{given} raised {described(error)}; {advice}"
            ) from None
        return driver

    def release(self, driver: Driver) -> None:
        if not self.single:
            for env in (driver.env, *driver.originals):
                with suppress(Exception):  # closing has a trial of its own
                    env.close()

    def perform(self, driver: Driver, verb: str, argument: Any) -> Frame | Fault:
        self.meter.tick()
        try:
            frame: Frame = getattr(driver, verb)(argument)
        except (Exception, SystemExit) as error:
            driver.over = True
            return fault_for(error, verb)
        return frame

    def play(
        self, calls: Sequence[Call], *, disturbed: bool = True, on: Driver | None = None
    ) -> Generator[tuple[int, Frame | Fault], None, None]:
        """Each instance is built when it is first called. `self.driver` is the main one."""
        live: dict[bool, Driver] = {False: on} if on else {}
        try:
            for index, call in enumerate(calls):
                if call.extra and not disturbed:
                    continue
                self.trail, self.position = calls, index
                if call.verb == "seed_globals":
                    seed_globals(call.argument)
                    yield index, {}
                    continue
                if call.other not in live:
                    live[call.other] = self.build()
                    if not call.other:
                        self.driver = live[False]
                driver = live[call.other]
                argument = call.instead if disturbed and call.instead is not None else call.argument
                if self._is_legal(driver, call.verb, argument):
                    yield index, self.perform(driver, call.verb, argument)
                else:
                    yield index, SKIPPED
                if call.verb == "close":
                    del live[call.other]
        finally:
            for driver in set(live.values()) - {on}:
                self.release(driver)

    def _is_legal(self, driver: Driver, verb: str, argument: Any) -> bool:
        if verb != "step":
            return verb not in ("reset_rows", "copy", "look") or not driver.over
        try:
            return not driver.over and driver.allows(argument)
        except Exception:  # from the env's mask method, which exploring has reported
            return False

    def record(
        self, calls: Sequence[Call], *, disturbed: bool = False, on: Driver | None = None
    ) -> Tape:
        """A snapshot for each call that both runs make."""
        with closing(self.play(calls, disturbed=disturbed, on=on)) as run:
            return [snapshot(frame) for index, frame in run if not calls[index].extra]


def snapshot(frame: Frame | Fault) -> Frozen:
    return {"raised": frame.message} if isinstance(frame, Fault) else freeze(frame)


def _innermost(env: Any) -> Any:
    return getattr(env, "unwrapped", env) if "unwrapped" in dir(env) else env
