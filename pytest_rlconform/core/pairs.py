"""Choose, from a cross product of options, a few combinations that hold every pair of values."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

from .traits import Trait

Options = dict[str, Any]


def crossed(
    options: Mapping[str, Sequence[Any]], legal: Callable[[Options], bool] = lambda _: True
) -> Iterator[tuple[Options, set[Trait]]]:
    """Every legal combination, with the trait THOROUGH on those that a default run can spare.

    The choice goes by position alone, and always has the first legal combination.
    """

    def named(positions: Sequence[int]) -> Options:
        return {name: options[name][at] for name, at in zip(options, positions, strict=True)}

    every = product(*(range(len(values)) for values in options.values()))
    pairs = {
        positions: set(combinations(enumerate(positions), min(2, len(options))))
        for positions in every
        if legal(named(positions))
    }
    missing, chosen = set().union(*pairs.values()), set()
    while missing:
        best = max(pairs, key=lambda positions: len(pairs[positions] & missing))
        chosen.add(best)
        missing -= pairs[best]
    for positions in pairs:
        yield named(positions), set() if positions in chosen else {Trait.THOROUGH}
