"""The CKPT rules on containers."""

from typing import Any

import numpy as np

from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.roles.container import FullContainer, Route, StackTrait
from pytest_rlconform.core.rules import rule

from ..support import contents
from ..support.cases import typical
from ..support.contents import SAVES, via
from ..support.trees import assert_same_members


def _decoded(value: Any) -> Any:
    return raw.decode() if isinstance(raw := np.asarray(value).tolist(), bytes) else value


def _save_and_load(make: Maker[FullContainer], route: Route, content: str) -> None:
    restored = via(make, make().stack(contents.members(content, 3)), route).members()
    if route is Route.HDF5 and make.has(StackTrait.HDF5_BYTES):
        restored = [{key: _decoded(value) for key, value in row.items()} for row in restored]
    assert_same_members(restored, contents.members(content, 3), "restored")


@rule("CKPT-4")
@contents.each(
    "numbers",
    "text",
    "equal-text",
    "none",
    "empty-array",
    "key-named-copy",
    "group-named-size",
    everywhere=["numbers", "text"],
)
@contents.routes(*SAVES)
def test_entries_of_a_stack_are_restored(
    rl_make_container: Maker[FullContainer], route: Route, content: str
) -> None:
    """Empty, nested and non-tensor entries survive a checkpoint."""
    _save_and_load(rl_make_container, route, content)


@rule("CKPT-4", case="slash-in-key")
@typical
@contents.routes(*(route for route in SAVES if route is not Route.HDF5))  # where it nests groups
def test_key_like_a_path_is_restored(rl_make_container: Maker[FullContainer], route: Route) -> None:
    _save_and_load(rl_make_container, route, "slash-in-key")


@rule("CKPT-4", case="empty-group")
@typical
@contents.routes(*SAVES)
def test_empty_group_is_restored(rl_make_container: Maker[FullContainer], route: Route) -> None:
    empty: dict[str, Any] = {"info": {}, "group.info": {}}
    stack = rl_make_container().stack([member | empty for member in contents.members("numbers", 3)])
    lost = sorted(empty.keys() - set(via(rl_make_container, stack, route).groups()))
    require(not lost, "missing-key", f"the empty groups {lost} are gone from the restored stack")
