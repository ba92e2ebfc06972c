"""Writes to stored rows land where they were aimed, or raise."""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from pytest_rlconform.core.compare import assert_same_rows, same_values
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs, param, parametrize
from pytest_rlconform.core.outcomes import Unsupported, Violation, arrived, require, signed
from pytest_rlconform.core.roles import Buffer, BufferPlan
from pytest_rlconform.core.roles.replay import Spared
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.rules import rule
from pytest_rlconform.core.traits import Trait

from .support import writes
from .support.ledger import FILLS, KEYS, LENGTH, Ledger, Write, identities, spell
from .support.writes import INDEX_KINDS, explore_writes

writable = needs(without=[Spared.WRITES])
any_index = needs(without=[Spared.BAD_INDICES])
REWARD, NESTED = KEYS["flat"], KEYS["nested"]
SOME = np.array([2, 0])
WRITES: dict[str, Callable[[Ledger], Write]] = {
    "rows": lambda ledger: writes.rows_at(ledger, SOME),
    "key": lambda ledger: writes.key_at(ledger, NESTED, SOME),
    "assign-column": lambda ledger: writes.assign_column(ledger, REWARD),
    "update-column": lambda ledger: writes.update_column(ledger, REWARD),
}


@rule("WRITE-1")
@writable
@parametrize("kind", INDEX_KINDS)
def test_write_of_rows_changes_those_rows(rl_make_buffer: Maker[Buffer], kind: str) -> None:
    """A write of whole rows changes those rows and no others, or raises, for every kind of index
    (int, negative, slice, list, array, mask, tuple)."""

    explore_writes(
        rl_make_buffer, kind, lambda ledger, index: ledger.must_land(writes.rows_at(ledger, index))
    )


@rule("WRITE-2")
@writable
@parametrize("kind", INDEX_KINDS)
def test_write_of_a_key_changes_that_key(rl_make_buffer: Maker[Buffer], kind: str) -> None:
    """A write to one key, nested or not, at an index changes that key in those rows and nothing
    else, or raises."""

    def act(ledger: Ledger, index: Any) -> bool:
        landed = [ledger.must_land(writes.key_at(ledger, key, index)) for key in KEYS.values()]
        return any(landed)

    explore_writes(rl_make_buffer, kind, act)


@rule("WRITE-2")
@writable
@parametrize("form", ["assign-column", "update-column"])
def test_write_of_a_whole_column(rl_make_buffer: Maker[Buffer], form: str) -> None:
    ledger = Ledger(rl_make_buffer, LENGTH)  # how the fill matters is for WRITE-4
    if not ledger.must_land(WRITES[form](ledger)):
        raise ledger.unsupported()


def use_a_sampled_index(ledger: Ledger, use: str) -> None:
    rows, index = ledger.buffer.sample(4)
    rows = rows.copy()
    ledger.history.append(f"sample, with index {spell(index)}")
    if use == "read":
        with signed("misaddressed:read"):
            assert_same_rows(ledger.buffer.read(index), rows, f"{ledger.story}; read it")
        return
    stored, sampled = identities(ledger.model), identities(rows)
    require(set(sampled) <= set(stored), "invented:row", f"{ledger.story}: a row is not stored")
    cells = np.unravel_index([stored.index(row) for row in sampled], ledger.model.shape)
    # A sample may hold a row twice, so the new value depends on the old one only.
    change = rows | {REWARD: rows[REWARD] + 1_000}

    def call(change: Rows) -> None:
        if use == "write-rows":
            ledger.buffer.write(index, change)
        else:
            ledger.buffer.write_key(REWARD, index, change[REWARD])

    place = tuple(axis.reshape(rows.shape) for axis in cells)
    if not ledger.must_land(Write(f"{use} there", place, change, call)) and ledger.refusal:
        raise ledger.refusal  # this rule has no "or raises"


@rule("WRITE-3")
@writable
@parametrize("use", ["read", "write-rows", "write-key"])
def test_sampled_index_addresses_the_sampled_rows(rl_make_buffer: Maker[Buffer], use: str) -> None:
    """The index that comes with a sample reads and writes the sampled rows."""

    def act(ledger: Ledger, _: Any) -> bool:
        use_a_sampled_index(ledger, use)  # of the exploring, only the fills and extends matter
        return True

    explore_writes(rl_make_buffer, "int", act)


@rule("WRITE-4")
@writable
@parametrize("form", WRITES)
def test_write_does_not_depend_on_the_fill(rl_make_buffer: Maker[Buffer], form: str) -> None:
    """A write acts the same on a part-full, an exactly full and a wrapped buffer."""
    results: dict[str, str] = {}
    for name, fill in FILLS.items():
        ledger = Ledger(rl_make_buffer, fill)
        results[name] = "goes astray"
        with suppress(Violation):
            results[name] = ledger.attempt(WRITES[form](ledger))
    told = ", ".join(f"{result} on a {name} buffer" for name, result in results.items())
    require(len(set(results.values())) == 1, "fill-dependent:write", f"{ledger.history[-1]} {told}")
    if results["full"] == "raises":
        raise ledger.unsupported()


def what_works(make: Maker[Buffer], index: Any) -> str:
    forms: dict[str, Callable[[Ledger], Write]] = {
        make(BufferPlan()).keyed_write: lambda ledger: writes.key_at(ledger, REWARD, index),
        "buffer[key][index] = values": lambda ledger: writes.chained(
            ledger, "key-index", REWARD, index
        ),
        "buffer[index] = rows": lambda ledger: writes.rows_at(ledger, index),
    }
    for name, form in forms.items():
        ledger = Ledger(make, LENGTH)
        with suppress(Unsupported, Violation):
            if ledger.attempt(form(ledger)) == "lands":
                return f"what lands is {name}"
    return "no other form lands either"


@rule("WRITE-5", level="should")
@writable
@parametrize("chain", writes.CHAINS)
def test_chained_write_is_never_lost(rl_make_buffer: Maker[Buffer], chain: str) -> None:
    """A chained write (index then key, or key then index) lands or raises; it is never lost
    silently.

    A library may return copies by design, so this warns, and names a form that works.
    """
    for fill in (FILLS["part-full"], FILLS["full"]):
        ledger = Ledger(rl_make_buffer, fill)
        for index in (SOME, SOME.tolist(), slice(1, 3), 1):
            if ledger.attempt(writes.chained(ledger, chain, REWARD, index)) == "is lost":
                message = f"{ledger.history[-1]} changed nothing and raised nothing"
                raise Violation("lost:write", f"{message}; {what_works(rl_make_buffer, index)}")


def write_both_ways(ledger: Ledger) -> None:
    landed = False
    for write in (writes.rows_at(ledger, np.array([1, 2])), writes.key_at(ledger, REWARD, SOME)):
        with suppress(Unsupported, Violation):  # a write that goes astray is for WRITE-1 and -2
            landed |= ledger.attempt(write) == "lands"
    if not landed:
        raise Unsupported("no write lands in this buffer")


@rule("WRITE-6", case="samples")
@writable
def test_write_is_seen_by_later_samples(rl_make_buffer: Maker[Buffer]) -> None:
    """A write is seen by later samples, by checkpoints and by other processes that share the
    buffer."""
    ledger = Ledger(rl_make_buffer, LENGTH)
    before = ledger.model
    ledger.buffer.sample(4)  # fills any cache
    write_both_ways(ledger)
    stored, now, seen = identities(ledger.model), ledger.model.flat(), False
    for _ in range(8):
        sample = ledger.buffer.sample(4).rows.flat()
        for row, identity in enumerate(identities(sample)):
            current = identity in stored and same_values(
                sample.at(row), now.at(stored.index(identity))
            )
            require(
                current, "stale:sample", f"{ledger.story}: a later sample has a row from before"
            )
            seen |= not same_values(sample.at(row), before.flat().at(stored.index(identity)))
    arrived(seen, "a written row is sampled")


def require_written(got: Rows, ledger: Ledger, where: str) -> None:
    with signed(f"stale:{where.replace(' ', '-')}"):
        assert_same_rows(got, ledger.model, f"{ledger.story}; in the {where}")


@rule("WRITE-6", case="checkpoint")
@writable
@needs(Trait.CHECKPOINT)
def test_write_is_seen_by_a_checkpoint(rl_make_buffer: Maker[Buffer]) -> None:
    ledger = Ledger(rl_make_buffer, FILLS["part-full"])
    ledger.buffer.restored()  # a second checkpoint must not be the first again
    write_both_ways(ledger)
    require_written(ledger.buffer.restored().contents(), ledger, "checkpoint")


def report_contents(buffer: Buffer, pipe: Connection) -> None:
    pipe.send("ready")
    pipe.recv()
    pipe.send(buffer.contents())


@rule("WRITE-6", case="other-process")
@writable
@needs(Trait.SHARED)
def test_write_is_seen_by_another_process(rl_make_buffer: Maker[Buffer]) -> None:
    ledger = Ledger(rl_make_buffer, FILLS["part-full"])
    ledger.buffer.share()
    ours, theirs = multiprocessing.Pipe()
    reader = multiprocessing.Process(
        target=report_contents, args=(ledger.buffer, theirs), daemon=True
    )
    reader.start()
    theirs.close()
    with ours:
        try:
            ours.recv()
            write_both_ways(ledger)
            ours.send("written")
            require_written(ours.recv(), ledger, "other process")
        except EOFError:
            raise Violation("crash", "the process that was handed the buffer died") from None
        finally:
            reader.kill()
            reader.join()


def misshapen(rows: Rows) -> Rows:
    """Wrong in a key that comes neither first nor last, whatever the order of writing."""
    return rows | {"next_observation.arm.angles": np.ones((*rows.shape, 5), np.float32)}


BAD_WRITES: dict[str, Callable[[Ledger], None]] = {
    "rows-misshapen": lambda ledger: ledger.buffer.write(SOME, misshapen(ledger.fresh_for(SOME))),
    "rows-out-of-range": lambda ledger: ledger.buffer.write(
        np.array([0, 99]), ledger.fresh_for(SOME)
    ),
    "key-out-of-range": lambda ledger: ledger.buffer.write_key(
        REWARD, np.array([0, 99]), ledger.fresh_for(SOME)[REWARD]
    ),
    "extend-misshapen": lambda ledger: ledger.buffer.extend(
        misshapen(ledger.fresh((2 * ledger.make.size,)))
    ),
}


@rule("WRITE-7", level="should")
@writable
@parametrize("mistake", [param(name, marks=[any_index] * ("range" in name)) for name in BAD_WRITES])
def test_write_that_raises_changes_nothing(rl_make_buffer: Maker[Buffer], mistake: str) -> None:
    """A write that raises changes nothing."""
    ledger = Ledger(rl_make_buffer, FILLS["part-full"])
    with rl_make_buffer.may_refuse() as attempt:
        BAD_WRITES[mistake](ledger)
    if not attempt.refusal:
        raise Unsupported("this buffer accepts the write, so there is no failed write to judge")
    ledger.history.append(f"a write ({mistake}) raises {type(attempt.refusal).__name__}")
    with signed("partial:write"):
        ledger.judge(ledger.buffer.contents(), ledger.model, ledger.model)
