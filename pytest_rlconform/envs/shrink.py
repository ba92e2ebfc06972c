"""Cut a failing trial down to few calls, by delta debugging."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from ..core.outcomes import Blocked
from .calls import Call
from .faults import Fault

# The fault that these calls show, and how many of them that takes.
Retry = Callable[[list[Call]], tuple[Fault, int] | None]
_BUILD_COST = 15  # in calls


def _episodes(calls: list[Call]) -> list[list[Call]]:
    """Each starts at a seeded reset, or with the calls that prepare for one."""
    groups: list[list[Call]] = [[]]
    for call in calls:
        if call.starts_episode and call.argument is not None:
            last, lead = groups[-1], 0
            while lead < len(last) and (last[-1 - lead].extra or "seed_" in last[-1 - lead].verb):
                lead += 1
            groups[-1:] = [last[: len(last) - lead], last[len(last) - lead :]]
        groups[-1].append(call)
    return [group for group in groups if group]


def last_episodes(calls: Sequence[Call], most: int) -> list[Call]:
    """Whole episodes from the end, of about so many calls. For a fault that cannot be tried."""
    kept: list[Call] = []
    for group in reversed(_episodes(list(calls))):
        if kept and len(kept) + len(group) > most:
            break
        kept[:0] = group
    return kept


def _cuts(size: int) -> Iterator[int]:
    while size > 1:
        size = (size + 1) // 2
        yield size


class Shrinker:
    """`calls` and `fault` are always the shortest so far, so it can be stopped at any time."""

    def __init__(self, calls: list[Call], fault: Fault, retry: Retry, budget: int) -> None:
        self.calls, self.fault, self.retry, self.budget = calls, fault, retry, budget

    def _adopt(self, calls: list[Call]) -> bool:
        if self.budget <= 0 or not calls:
            return False
        self.budget -= len(calls) + _BUILD_COST
        if found := self.retry(calls):
            self.fault, needed = found
            self.calls = calls[:needed]
        return bool(found)

    def run(self) -> None:
        with suppress(Blocked):
            self._keep_last_episodes()
            self._drop_episodes()
            self._drop_calls()

    def _keep_last_episodes(self) -> None:
        """From the episode of the fault on, with ever more of those before it."""
        groups, first, seen = _episodes(self.calls), 0, 0
        while (seen := seen + len(groups[first])) <= self.fault.at:
            first += 1
        tries = [groups[first : first + 2]] if first + 2 < len(groups) else []
        tries += [groups[max(first + 1 - 2**n, 0) :] for n in range((first * 2 + 1).bit_length())]
        for kept in tries:
            calls = list(chain(*kept))
            self.budget += len(calls)  # finding out whether it recurs is not optional
            if self._adopt(calls):
                return
        self.budget = 0

    def _drop_episodes(self) -> None:
        for size in _cuts(len(_episodes(self.calls))):
            start = 0
            while self.budget > 0 and start + size < len(groups := _episodes(self.calls)):
                if not self._adopt(list(chain(*groups[:start], *groups[start + size :]))):
                    start += size

    def _spare(self) -> list[int]:
        return [i for i, call in enumerate(self.calls) if call.extra or call.verb == "step"]

    def _drop_calls(self) -> None:
        for size in chain(_cuts(2 * len(self._spare())), [1]):
            start = 0
            while self.budget > 0 and (dropped := set(self._spare()[start : start + size])):
                if not self._adopt([c for i, c in enumerate(self.calls) if i not in dropped]):
                    start += size
