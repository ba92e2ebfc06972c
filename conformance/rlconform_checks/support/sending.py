"""Change a stack, and send it on: by a pickle, or to a worker."""

import multiprocessing
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import Needs, needs, param, parametrize
from pytest_rlconform.core.outcomes import Violation, arrived, signed
from pytest_rlconform.core.roles.container import FullContainer, FullStack, StackTrait
from pytest_rlconform.core.rows import Leaves

from . import contents
from .cases import typical
from .contents import COUNT
from .trees import assert_same_members

Receiver = Callable[[FullStack], list[Leaves]]  # gives the members that arrived


def _unlocked(stack: FullStack, other: FullStack) -> None:
    stack.unlock()
    stack.update(other)


# Each takes the stack, and another with other values.
_CHANGES: dict[str, Callable[[FullStack, FullStack], None]] = {
    "replace": lambda stack, _: stack.set("id", np.arange(-COUNT, 0)),
    "replace-nested": lambda stack, _: stack.set("group.inner.count", np.ones((COUNT, 1), "uint8")),
    "add": lambda stack, _: stack.set("group.new", np.arange(COUNT)),
    "unlock": _unlocked,
    "assign": lambda stack, other: stack.assign(2, other),
    "remove": lambda stack, _: stack.remove("group.speed"),
    "rename": lambda stack, _: stack.rename("group.speed", "group.pace"),
}
_NEEDED: dict[str, Needs | list[Needs]] = {
    "assign": needs(StackTrait.ASSIGN),
    "remove": [needs(StackTrait.KEY_EDITS), typical],
    "rename": [needs(StackTrait.KEY_EDITS), typical],
    "add": typical,
}
each_change = parametrize("change", [param(name, marks=_NEEDED.get(name, ())) for name in _CHANGES])


def apply_change(make: Maker[FullContainer], stack: FullStack, change: str, content: str) -> None:
    before = repr(stack.members())
    with make.may_refuse() as attempt:
        _CHANGES[change](stack, make().stack(contents.members(content, first=COUNT)))
    arrived(attempt.refusal or repr(stack.members()) != before, "a change, or its refusal")


def assert_current(sent: FullStack, received: Receiver) -> None:
    got = received(sent)
    with signed("stale:sent"):
        assert_same_members(got, sent.members(), "as received")


def pickled(stack: FullStack) -> list[Leaves]:
    copy: FullStack = pickle.loads(pickle.dumps(stack))
    return copy.members()


def _unbind_what_comes(pipe: Connection) -> None:
    try:
        while (stack := pipe.recv()) is not None:
            pipe.send(stack.members())
    except Exception as error:
        pipe.send(Violation(f"unreadable:{type(error).__name__}", f"the receiver raised {error!r}"))


@contextmanager
def receiver() -> Iterator[Receiver]:
    here, there = multiprocessing.Pipe()
    worker = multiprocessing.Process(target=_unbind_what_comes, args=(there,), daemon=True)
    worker.start()

    def received(stack: FullStack) -> list[Leaves]:
        here.send(stack)
        reply: list[Leaves] | Violation = here.recv()
        if isinstance(reply, Violation):
            raise reply
        return reply

    try:
        yield received
    finally:
        here.send(None)
        worker.join()
