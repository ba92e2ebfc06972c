"""The ALIAS rules, on pools of a library's own envs."""

import numpy as np

from pytest_rlconform.core.compare import assert_same_rows
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require, signed
from pytest_rlconform.core.roles.native_pool import NativePool
from pytest_rlconform.core.rules import rule

from ..support.cases import typical
from ..support.playing import SHORT, Player, in_step
from ..support.replaying import assert_same_streams


@rule("ALIAS-1", case="kept")
@typical
def test_results_of_a_pool_stay(rl_make_native_pool: Maker[NativePool]) -> None:
    """Data handed to the caller does not change on later calls, unless the backend declares that it
    reuses memory."""
    player = Player(rl_make_native_pool, limit=SHORT)
    first = player.reset()
    kept = [(first, first.copy())]
    for _ in range(40):  # longer than a ring of output buffers
        rows = player.step()
        kept.append((rows, rows.copy()))
    for call, (rows, then) in enumerate(kept):
        with signed("overwritten"):
            assert_same_rows(rows, then, f"the result of call {call}, after later calls")


@rule("ALIAS-1", case="edited")
@typical
def test_editing_a_result_leaves_the_pool(rl_make_native_pool: Maker[NativePool]) -> None:
    editor = Player(rl_make_native_pool, limit=SHORT)
    editor.reset()
    while min(map(len, editor.streams)) < 3 * SHORT:
        for column in editor.step().columns.values():
            if column.flags.writeable:
                column[...] = 1
    streams = [stream[: 3 * SHORT] for stream in editor.streams]
    unedited = Player(rl_make_native_pool, limit=SHORT).turns(3 * SHORT)
    assert_same_streams(streams, unedited, "shared-memory", "a pool whose results were not edited")


@rule("ALIAS-3", case="actions")
@in_step
@typical
def test_pool_leaves_the_actions(rl_make_native_pool: Maker[NativePool]) -> None:
    """A call does not modify its arguments, unless documented as in-place."""
    player = Player(rl_make_native_pool, limit=2)
    player.reset()
    for _ in range(SHORT):
        # Beyond a continuous space's bounds, so that clipping in place would show.
        action = player.actions(player.envs)
        action *= 3 if action.dtype.kind == "f" else 1
        given = action.copy()
        player.step(action=action)
        message = f"a step changed its actions from {given.tolist()} to {action.tolist()}"
        require(np.array_equal(action, given), "modified:argument", message)
