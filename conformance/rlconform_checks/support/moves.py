"""Operations that rearrange whole members, each with the positions that it must give."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Case, Cases, needs, param, parametrize
from pytest_rlconform.core.roles import Stack
from pytest_rlconform.core.roles.container import FullContainer, Index, StackTrait
from pytest_rlconform.core.rows import Leaves

from . import contents
from .cases import typical
from .contents import COUNT, unless_refused
from .trees import assert_same_members

MASK = np.array([False, True, True, False, False, True])


class Pair:
    """Two stacks: `a` has the members 0 to 5, and `b` those from 6 to 11."""

    def __init__(self, make: Maker[FullContainer], content: str) -> None:
        self.make, self.content, self.container = make, content, make()
        self.a, self.b = (
            self.container.stack(contents.members(content, first=first)) for first in (0, COUNT)
        )

    def grid(self, axis: int = 0) -> Any:
        return self.container.grid([self.a, self.b], axis)


@dataclass
class Move:
    """`run` gives stacks, whose members in turn are those at `positions`; None is any member."""

    run: Callable[[Pair], Iterable[Stack]]
    positions: Sequence[int | None]
    trait: StackTrait | None = None
    in_place: bool = False  # on the first stack
    may_refuse: bool = False


def _assignment(index: Index) -> Move:
    def run(pair: Pair) -> list[Stack]:
        pair.a.assign(index, pair.b)
        return [pair.a]

    positions = np.arange(COUNT)
    positions[index] += COUNT
    return Move(run, positions.tolist(), StackTrait.ASSIGN, in_place=True)


def _update(pair: Pair) -> list[Stack]:
    pair.a.update(pair.b)
    return [pair.a]


def _assign_column(pair: Pair) -> Sequence[Stack]:
    grid = pair.grid()
    # Of stacks of its own, since a lazy grid would see the write in its source too.
    other = Pair(pair.make, pair.content)
    grid.assign((slice(None), 2), pair.container.grid([other.b, other.a], 0))
    return list(grid.rows())


def _call(positions: Iterable[int], name: str, *arguments: Any) -> Move:
    return _torch(lambda pair: [pair.a.call(name, *arguments)], list(positions))


_torch = partial(Move, trait=StackTrait.TORCH_CALLS)
_grid = partial(Move, trait=StackTrait.GRID)
_A, _B, _BOTH = range(COUNT), range(COUNT, 2 * COUNT), range(2 * COUNT)
_WOVEN = [at + offset for at in _A for offset in (0, COUNT)]

_COMMON: dict[str, Move] = {
    "mask": Move(lambda p: [p.a.take(MASK)], [1, 2, 5]),
    "repeated-index": Move(lambda p: [p.a.take(np.array([4, -1, 4, 0]))], [4, 5, 4, 0]),
    "join": Move(lambda p: [p.a.concatenate(p.b)], _BOTH),
    "join-strided": Move(
        lambda p: [p.b.take(slice(1, None, 3)).concatenate(p.a.take([2]))], [7, 10, 2]
    ),
    "join-dense": Move(lambda p: [p.a.concatenate(p.b.densify())], _BOTH),
    "assign-row": _assignment(-2),
    "assign-slice": _assignment(slice(1, None, 2)),
    "assign-list": _assignment([4, 0]),
    "assign-array": _assignment(np.array([5, 1, 2])),
    "assign-mask": _assignment(MASK),
    "split": Move(lambda p: p.a.split(4), _A, StackTrait.SPLIT),
    "grid": _grid(lambda p: p.grid().rows(), _BOTH),
    "grid-by-column": _grid(lambda p: p.grid(1).rows(), _WOVEN),
    "grid-index": _grid(lambda p: [p.grid().take((np.array([1, 0]), np.array([2, 5])))], [8, 5]),
    "grid-mask": _grid(lambda p: [p.grid().take(np.stack([MASK, ~MASK]))], [1, 2, 5, 6, 9, 10]),
    "grid-flatten": _torch(lambda p: [p.grid(1).call("flatten", 0, 1)], _WOVEN),
    "grid-transpose": _torch(lambda p: p.grid().call("transpose", 0, 1).rows(), _WOVEN),
    "grid-permute": _torch(lambda p: p.grid(1).call("permute", 1, 0).rows(), _BOTH),
    "grid-reshape": _torch(lambda p: p.grid().call("reshape", 3, 4).rows(), _BOTH),
    "chunk": _torch(lambda p: p.a.call("chunk", 4), _A),
    "reshape": _torch(lambda p: p.a.call("reshape", 2, 3).rows(), _A),
    "view": _torch(lambda p: p.a.call("view", 3, 2).rows(), _A, may_refuse=True),
    "expand": _torch(lambda p: p.a.call("expand", 2, COUNT).rows(), [*_A, *_A]),
    "squeeze": _torch(lambda p: [p.a.call("unsqueeze", 1).call("squeeze", 1)], _A),
    "where": _torch(lambda p: [p.a.call("where", MASK, p.b)], [6, 1, 2, 9, 10, 5]),
    "gather": _call([3, 0, 3], "gather", 0, np.array([3, 0, 3])),
    "masked-select": _call([1, 2, 5], "masked_select", MASK),
    "repeat": _call([*_A, *_A], "repeat", 2),
    "repeat-interleave": _call(sorted([*_A, *_A]), "repeat_interleave", 2),
    "flip": _call(reversed(_A), "flip", 0),
    "roll": _call([4, 5, 0, 1, 2, 3], "roll", 2, 0),
    "pad-sequence": _torch(
        lambda p: p.container.pad_sequence([p.a.take(slice(2)), p.b.take(slice(3))]).rows(),
        [0, 1, None, 6, 7, 8],
    ),
}
# For typical variants only.
_FURTHER: dict[str, Move] = {
    "join-empty": Move(lambda p: [p.a.take(slice(0)).concatenate(p.b)], _B),
    "update-all": Move(_update, _B, in_place=True),
    "copy-into": _torch(lambda p: [p.a.call("copy_", p.b)], _B, in_place=True),
    "to-device": _call(_A, "to", "cpu"),
    "unflatten": _torch(lambda p: p.a.call("unflatten", 0, (2, 3)).rows(), _A),
    "grid-column": _grid(lambda p: [p.grid().take((slice(None), 2))], [2, 8]),
    "grid-join": _grid(lambda p: p.grid().concatenate(p.grid()).rows(), [*_BOTH, *_BOTH]),
    "grid-densify": _grid(lambda p: p.grid(1).densify().rows(), _WOVEN),
    "grid-assign": _grid(_assign_column, [0, 1, 8, 3, 4, 5, 6, 7, 2, 9, 10, 11]),
    "grid-pad": _torch(lambda p: p.grid().pad(1).rows(), [*_BOTH, *[None] * COUNT]),
    "grid-split": _torch(
        lambda p: [row for part in p.grid().call("split", 4, 1) for row in part.rows()],
        [0, 1, 2, 3, 6, 7, 8, 9, 4, 5, 10, 11],
    ),
}


def _case(name: str) -> Case:
    move = (_COMMON | _FURTHER)[name]
    fits = needs(move.trait) if move.trait else needs(without=[StackTrait.CONVERTS_ONLY])
    return param(move, id=name, marks=[fits, typical] if name in _FURTHER else fits)


def named(*names: str) -> Cases:
    """The parameter `move`."""
    return parametrize("move", map(_case, names))


each = named(*_COMMON, *_FURTHER)


def assert_moves(make: Maker[FullContainer], move: Move, content: str) -> None:
    pair = Pair(make, content)
    with unless_refused(make) if move.may_refuse else nullcontext():
        got = [member for stack in move.run(pair) for member in stack.members()]
    known = contents.members(content, 2 * COUNT)
    expected: list[Leaves] = [{} if at is None else known[at] for at in move.positions]
    blanks = {place for place, at in enumerate(move.positions) if at is None}
    got = [{} if place in blanks else member for place, member in enumerate(got)]
    assert_same_members(got, expected, "afterwards")
