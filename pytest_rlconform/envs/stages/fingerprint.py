"""Seeded trajectories, small enough for a baseline, by which a changed env is noticed."""

import zlib
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ..calls import Call
from ..drivers.driver import Driver, Frame
from ..faults import Fault
from ..frozen import Frozen, Path, dotted, freeze, is_array, is_sequence, thaw
from ..sitting import Sitting
from ..tactics import Player, Tactic, at_random, holding

# Stored fingerprints depend on which actions are played. Whoever changes that, here or in the
# dials, raises this number.
METHOD = 1
_STEPS, _EPISODES, _FIRST_EPISODE, _OTHER_EPISODES = 1500, 24, 500, 200
_MOST_VALUES = 24


def _tactic(seed: int, gentle: bool) -> Tactic:
    is_held = seed in (2, 3, 4) and not gentle
    return partial(holding, seed - 2) if is_held else partial(at_random, gentle=gentle)


def _leaves(frozen: Frozen, path: Path) -> Iterator[tuple[Path, Frozen]]:
    if type(frozen) is dict or (is_sequence(frozen) and frozen[1]):
        for key, item in frozen.items() if type(frozen) is dict else enumerate(frozen[1]):
            yield from _leaves(item, (*path, key))
    else:
        yield path, frozen


def _number(value: Any) -> Any:
    if type(value) is not float:
        return value
    return float(f"{value:.9g}") if np.isfinite(value) else str(value)


def _summary(frozen: Frozen) -> Any:
    value = thaw(frozen)
    if not is_array(frozen) and not isinstance(value, int | float | np.number | np.bool_):
        return value if isinstance(value, str | None) else repr(getattr(frozen, "state", value))
    flat = np.ravel(value)
    if flat.dtype.kind not in "biuf" or (flat.size > _MOST_VALUES and flat.dtype.kind != "f"):
        return f"crc {zlib.crc32(np.ascontiguousarray(flat).tobytes()):08x}"
    if flat.size > _MOST_VALUES:  # weighted, so that two values changing places shows
        blocks = np.array_split(flat.astype(float), _MOST_VALUES)
        flat = np.array([block @ np.linspace(1, 2, block.size) for block in blocks])
    numbers = list(map(_number, flat.tolist()))
    return numbers[0] if len(numbers) == 1 else numbers


def _episode(sitting: Sitting, driver: Driver, seed: int) -> Iterator[Frame]:
    bench = sitting.bench
    player = Player(_tactic(seed, sitting.plan.gentle), np.random.default_rng(seed))
    calls = [Call("reset", seed)]
    bench.trail, bench.position = calls, -1
    for step in range(1 + (_OTHER_EPISODES if seed else _FIRST_EPISODE)):
        frame = bench.perform(driver, calls[-1].verb, calls[-1].argument)
        told = {"raised": frame.kind} if isinstance(frame, Fault) else frame
        told = {key: value for key, value in told.items() if key not in ("info", "owed")}
        yield {"action": calls[-1].argument, **told} if step else told
        if driver.over:
            return
        try:
            calls.append(Call("step", driver.choose(player)))
        except Exception:  # exploring has reported a mask that fails
            return


def run(sitting: Sitting) -> None:
    layout: dict[str, str] = {}
    rows: list[dict[str, Any]] = []
    ignored: list[str] = []
    sitting.minutes.facts["fingerprint"] = {
        "method": METHOD * 10 + sitting.plan.gentle,
        "tolerance": sitting.plan.tolerance,
        "ignored": ignored,
        "layout": layout,
        "steps": rows,
    }
    driver = sitting.bench.build()
    try:
        for seed in takewhile(lambda _: len(rows) < _STEPS, range(_EPISODES)):
            for step, frame in enumerate(_episode(sitting, driver, seed)):
                leaves = dict(_leaves(freeze(frame), ()))
                left_out = {dotted(path) for path in leaves if sitting.ignores(path)}
                ignored += sorted(left_out.difference(ignored))
                kept = {
                    dotted(path): leaf
                    for path, leaf in leaves.items()
                    if dotted(path) not in left_out
                }
                for key, leaf in kept.items():
                    if is_array(leaf):
                        layout.setdefault(key, f"{leaf[1]} {leaf[2]}")
                values = {key: _summary(leaf) for key, leaf in kept.items()}
                rows.append({"seed": seed, "step": step, "values": values})
    finally:
        sitting.bench.release(driver)
