"""Ways to play one episode, as a tester would."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, count, cycle, repeat
from typing import Any

import numpy as np

from .dials import Dial, Rng

Tactic = Callable[[Dial, Rng], Iterator[Any]]
_BLOCK = 96  # actions drawn at once


def at_random(dial: Dial, rng: Rng, gentle: bool = False) -> Iterator[Any]:
    return chain.from_iterable(dial.draw(rng, _BLOCK, gentle) for _ in count())


def holding(number: int, dial: Dial, rng: Rng) -> Iterator[Any]:
    return repeat(dial.landmark(rng, number))


def _palette(dial: Dial, rng: Rng, size: int) -> list[Any]:
    numbers = (rng.random(size) * 14).astype(int).tolist()
    pairs = zip(numbers, dial.draw(rng, size), strict=True)
    return [dial.landmark(rng, number) if number < 8 else drawn for number, drawn in pairs]


def in_runs(dial: Dial, rng: Rng) -> Iterator[Any]:
    rate = 0.3 * 6 ** -rng.random()
    while True:
        for action in _palette(dial, rng, 4):
            yield from repeat(action, rng.geometric(rate))


def with_favourites(dial: Dial, rng: Rng) -> Iterator[Any]:
    """A drift, which gets further than a random walk and round more corners than a held action."""
    palette = _palette(dial, rng, 3)
    edges = np.sort(rng.random(3) * (1, 1, 0.2) + (0, 0, 0.8))
    while True:
        picks = edges.searchsorted(rng.random(_BLOCK)).tolist()
        for pick, fresh in zip(picks, dial.draw(rng, _BLOCK), strict=True):
            yield palette[pick] if pick < 3 else fresh


def in_phases(dial: Dial, rng: Rng) -> Iterator[Any]:
    """All the way there, and all the way back."""
    numbers = rng.permutation(2).tolist() + rng.integers(8, size=2).tolist()
    for number in cycle(numbers):
        yield from repeat(dial.landmark(rng, number), int(rng.integers(15, 110)))


def in_turns(dial: Dial, rng: Rng) -> Iterator[Any]:
    return cycle(_palette(dial, rng, int(rng.integers(2, 5))))


def at_extremes(dial: Dial, rng: Rng) -> Iterator[Any]:
    palette = [dial.landmark(rng, number) for number in range(8)]
    return (palette[pick] for _ in count() for pick in rng.integers(8, size=_BLOCK).tolist())


def repertoire(gentle: bool) -> Iterator[Tactic]:
    """The cheapest finds come first, since a slow or endless env gets only a few episodes."""
    if gentle:
        return repeat(partial(at_random, gentle=True))
    held: Iterator[Tactic] = (partial(holding, number % 16) for number in count())
    others = cycle(
        [
            in_runs,
            with_favourites,
            in_phases,
            at_random,
            at_extremes,
            with_favourites,
            in_phases,
            in_turns,
        ]
    )
    rest = (next(held if turn % 3 == 1 else others) for turn in count())
    return chain([at_random, next(held), next(held), next(held)], rest)


class Player(dict[tuple[Any, Dial], Iterator[Any]]):
    """One tactic, with a stream of actions for each agent and its dial."""

    def __init__(self, tactic: Tactic, rng: Rng) -> None:
        self.tactic, self.rng = tactic, rng

    def __missing__(self, key: tuple[Any, Dial]) -> Iterator[Any]:
        return self.setdefault(key, self.tactic(key[1], self.rng))

    def pick(self, agent: Any, dial: Dial, mask: Any) -> Any:
        action = next(self[agent, dial])
        return action if mask is None else dial.legalise(action, mask, self.rng)
