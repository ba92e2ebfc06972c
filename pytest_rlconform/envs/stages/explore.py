"""Play many episodes in many ways, with the contract and ownership judged on every call."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count, cycle, islice
from typing import Any

import numpy as np

from ...core.outcomes import Blocked, Outcome
from ...errors import UsageError
from ..authored import load_episodes, load_policy
from ..calls import Call, Episode
from ..faults import Fault, fault_for, their_traceback
from ..frozen import show
from ..generators import seed_globals
from ..inspection import inspection_of
from ..meter import FatalCall, OutOfTime
from ..sitting import Sitting
from ..tactics import Player, Tactic, at_random, repertoire

CHECKS = (*(f"ENV-{number}" for number in range(1, 10)), "ENV-19", "ENV-20")
_MOST_EXCEPTIONS = 25
_LONGEST_HISTORY = 12_000
_STEPS_PER_RESET = 20  # at most, on average
_SPELL = 80  # steps
_ENDED = object()


class History(list[Any]):
    """An instance's calls. A step is held as its bare action, which is quicker."""

    def calls(self) -> list[Call]:
        return [entry if isinstance(entry, Call) else Call("step", entry) for entry in self]


class Explorer:
    def __init__(self, sitting: Sitting) -> None:
        self.sitting, self.bench, self.plan = sitting, sitting.bench, sitting.plan
        self.rng = np.random.default_rng(0)
        self.seeds = chain([1, 0, 2, 3, 42, 2**31 - 10**5], range(4, 42), count(43))
        self.found: dict[tuple[str, str], tuple[Fault, list[Call]]] = {}
        self.counts: Counter[str] = Counter()
        self.masks: set[str] = set()
        self.longest = Episode(None, [])  # of those that ended
        self.steps = self.exceptions = 0
        self._take(self.bench.build())

    def _take(self, driver: Any) -> None:
        self.driver = self.bench.driver = driver
        self.history = History()
        self.inspection = inspection_of(driver, self.sitting.ignores)

    def settle(self) -> None:
        """Judge what is left, and take over what the driver and the inspection hold."""
        self.inspection.flush()
        for key, (fault, until) in self.inspection.found.items():
            if key not in self.found or (self.found[key][0].soft and not fault.soft):
                self.found[key] = fault, self.history.calls()[: until + 1]
        self.counts.update(self.driver.ends)
        self.driver.ends.clear()
        self.masks |= self.driver.mask_names
        dossier = self.sitting.dossier
        dossier.frame_bytes = max(dossier.frame_bytes, self.inspection.heaviest)

    def _stumble(self, fault: Fault) -> None:
        at = len(self.history) - 1
        self.inspection.note(replace(fault, at=at), at)
        self.driver.over = True
        if not fault.soft:  # the instance may be in no state to go on
            self.exceptions += 1
            self.settle()
            self.bench.release(self.driver)
            self._take(self.bench.build())

    def episode(
        self, seed: int | None, choosers: Iterable[Player | Callable[[], Any]], limit: int
    ) -> Episode:
        """Each chooser gives actions until it returns `_ENDED`."""
        if len(self.history) > _LONGEST_HISTORY:
            self.settle()
            self._take(self.driver)
        episode, driver, history = Episode(seed, []), self.driver, self.history
        perform, see, actions = self.bench.perform, self.inspection.see, episode.actions
        self.counts["resets"] += 1
        history.append(Call("reset", seed))
        frame = perform(driver, "reset", seed)
        if isinstance(frame, Fault):
            self._stumble(frame)
            return episode
        see(len(history) - 1, frame)
        step, tick, start = driver.step, self.bench.meter.tick, len(history)
        try:
            for chooser in choosers:
                choose = driver.chooser(chooser) if isinstance(chooser, Player) else chooser
                for at in range(len(history), len(history) + limit - len(actions)):
                    if driver.over or (action := choose()) is _ENDED:
                        break
                    history.append(action)
                    tick()
                    see(at, step(action))
                    actions.append(action)
            episode.ended = driver.over
            return episode
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            stepping = len(history) > start + len(actions)
            self._stumble(fault_for(error, "step" if stepping else "reading the action mask"))
            return episode
        finally:
            self.steps += len(actions)
            self._file(episode)

    def _file(self, episode: Episode) -> None:
        if episode.seed is not None and episode.actions:
            self.sitting.dossier.episodes.append(episode)
            if episode.ended and len(episode.actions) > len(self.longest.actions):
                self.longest = episode

    def _again(self, actions: Iterable[Any]) -> Callable[[], Any]:
        remaining = iter(actions)

        def choose() -> Any:
            action = next(remaining, _ENDED)
            return action if action is not _ENDED and self.driver.allows(action) else _ENDED

        return choose

    def _vetted(self, whose: str, action: Any) -> Any:
        try:
            action = self.driver.coerce(action)
            if not self.driver.allows(action):
                raise ValueError("the mask forbids it")
        except (ValueError, TypeError) as error:
            raise UsageError(f"{whose}, {show(action)}, is not legal: {error}") from None
        return action

    def follow_recording(self, recorded: Episode) -> None:
        """A list that outlasts its episode goes on after an unseeded reset."""
        left = list(enumerate(recorded.actions, 1))[::-1]

        def choose() -> Any:
            number, action = left.pop()
            return self._vetted(f"recorded action {number} of seed {recorded.seed}", action)

        seed, exceptions = recorded.seed, self.exceptions
        while left and self.exceptions == exceptions:
            played = self.episode(seed, [choose], len(left))
            self.counts["recorded steps"] += len(played.actions)
            if not played.ended:
                return
            seed = None

    def follow_policy(self, policy: Callable[..., Any]) -> None:
        def choose() -> Any:
            try:
                action = self.driver.consult(policy)
            except Exception as error:
                raise UsageError(f"the policy raised:\n{their_traceback(error)}") from None
            return self._vetted("the policy's action", action)

        share = self.plan.budget // 3
        for _ in range(share):
            if (left := share - self.counts["policy steps"]) <= 0 or self._has_had_enough():
                return
            played = self.episode(next(self.seeds), [choose], left)
            self.counts["policy steps"] += len(played.actions)

    def _has_had_enough(self) -> bool:
        stuck = self.counts["resets"] > _MOST_EXCEPTIONS and not self.steps
        return stuck or (self.exceptions >= _MOST_EXCEPTIONS and self.steps < 10 * self.exceptions)

    def _limits(self) -> Iterator[int]:
        """One long episode, a few middling ones, then as long as episodes seem to be."""
        budget = self.plan.budget
        yield from (budget // 4, *[budget // 10] * 3)
        while True:
            yield max(budget // 40, len(self.longest.actions) * 5 // 4)

    def _spell(self, tactic: Tactic, limit: int, until: int) -> None:
        """One seed and one tactic. If episodes are short, several of them, as in training."""
        player, exceptions = Player(tactic, self.rng), self.exceptions
        seed: int | None = next(self.seeds)
        end = min(until, self.steps + _SPELL)
        for _ in range(_SPELL // 3):
            self.episode(seed, [player], min(limit, until - self.steps))
            if self.steps >= end or self.exceptions > exceptions:
                return
            seed = None

    def _outlive_the_longest(self, limit: int) -> None:
        """Survive a little longer each time, to reach a time limit that chance does not."""
        kept = self.longest.actions[: -int(self.rng.geometric(0.12))]
        player = Player(partial(at_random, gentle=self.plan.gentle), self.rng)
        self.episode(self.longest.seed, [self._again(kept), player], limit)

    def roam(self) -> None:
        budget, meter = self.plan.budget, self.bench.meter
        total, retraced = self.steps + budget, 0
        tactics = repertoire(self.plan.gentle)
        seconds = meter.seconds_left  # under a time cap, no one episode may take it all
        for number, limit in zip(range(budget), self._limits(), strict=False):
            until = total - max(0, budget // _STEPS_PER_RESET - self.counts["resets"])
            # Each reset moves `until` on by one, which alone is not worth another spell.
            if until - self.steps < (2 if until < total else 1) or self._has_had_enough():
                break
            unseen = not self.counts["truncations"] + self.driver.ends["truncations"]
            retrace = unseen and number % 2 and number > 8 and retraced < budget / 6
            began = self.steps
            with meter.allowing(min(seconds / (6 if number else 2), meter.seconds_left)):
                if retrace and len(self.longest.actions) > 4:
                    self._outlive_the_longest(min(limit, until - began))
                    retraced += self.steps - began
                else:
                    self._spell(next(tactics), max(limit, 1), until)
                continue
            self.sitting.minutes.capped = True
            meter.tick()
        self._try_starts(min(total - self.steps, budget // _STEPS_PER_RESET + 1))

    def replay_when_old(self) -> None:
        """No other instance will have lived as long, and some state changes only with age."""
        dossier = self.sitting.dossier
        self.settle()
        dossier.steps = self.steps
        if dossier.episodes and not self.exceptions:
            ends = self.driver.ends.copy()
            tape = self.bench.record(dossier.trials[0], on=self.driver)
            dossier.old_age, self.driver.ends = (self.history.calls, tape), ends

    def _try_starts(self, starts: int) -> None:
        """One step each, for a fault in a rare starting state."""
        longer = len(self.sitting.dossier.episodes)
        players = [Player(tactic, self.rng) for tactic in islice(repertoire(self.plan.gentle), 5)]
        for number, player in zip(range(starts), cycle(players), strict=False):
            if self._has_had_enough():
                break
            seeded = number % 3 == 0 or not self.history
            self.episode(next(self.seeds) if seeded else None, [player], 1)
        del self.sitting.dossier.episodes[longer or 1 :]


def run(sitting: Sitting) -> None:
    bench, plan = sitting.bench, sitting.plan
    policy = load_policy(plan.policy, bench.target.folder)
    recordings = load_episodes(plan.actions, bench.target.folder)
    seed_globals(0)  # so that verdicts repeat even on an env that draws from them
    opening = [Call("reset"), Call("reset_with_options", 1)]
    # An unseeded start is not the same twice, so its values are left to the seeded ones.
    early = {
        key: (fault, opening[: until + 1])
        for key, (fault, until) in sitting.inspect(opening).items()
        if fault.rule in ("ENV-1", "ENV-8", "ENV-20")
    }
    explorer, stopped, survived = Explorer(sitting), None, False
    try:
        for recorded in recordings:
            explorer.follow_recording(recorded)
        if policy:
            explorer.follow_policy(policy)
        explorer.roam()
        if any(check in plan.checks for check in ("ENV-10/default", "ENV-14/after-end")):
            explorer.replay_when_old()
        survived = True
    except (OutOfTime, FatalCall, Blocked) as stop:
        stopped, survived = stop, not isinstance(stop, FatalCall)
    explorer.settle()
    bench.release(explorer.driver)
    _take_stock(sitting, explorer)
    for fault, calls in (early | explorer.found).values():
        fault.soft &= bool(explorer.steps) or fault.kind != "no-legal-action"  # it is unplayable
        if survived:
            sitting.report_breach(fault, calls)
        else:
            sitting.report(fault, calls)
    if stopped:
        bench.trail, bench.position = explorer.history.calls(), -1
        raise stopped


def _take_stock(sitting: Sitting, explorer: Explorer) -> None:
    counts, steps = explorer.counts, explorer.steps
    sitting.dossier.steps = steps
    named = ("resets", "episodes", "terminations", "truncations", "policy steps", "recorded steps")
    sitting.minutes.facts |= {"steps": steps, "masks": sorted(explorer.masks)}
    sitting.minutes.facts |= {name.replace(" ", "_"): counts[name] for name in named}
    if not explorer.driver.has_agents:
        sitting.excuse(Outcome.UNSUPPORTED, "the env has no list of agents", "ENV-7")
    if not steps:
        sitting.excuse(Outcome.BLOCKED, "no step succeeded", *CHECKS)
    elif not counts["episodes"] and not counts["terminations"] + counts["truncations"]:
        reason = f"no episode ended in {steps:,} steps"
        sitting.excuse(Outcome.BLOCKED, reason, "ENV-6", "ENV-7", "ENV-14/after-end")
    sitting.cover(steps, *CHECKS)
