"""Replay recorded episodes through a library, and compare with what the env gave directly."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core.outcomes import Blocked, Unsupported
from .. import scripts
from ..bench import SKIPPED, Bench
from ..calls import Call, Episode
from ..faults import Fault, authors_line, described, frames_of
from ..frozen import Path, dotted, freeze, show, thaw
from ..parcel import Parcel
from ..routes import Lane, play, route_module
from ..sitting import Sitting
from ..source import expression, literal
from ..target import Target

_LIBRARY_FIX = "Avoid this route for this env, and report it to the library."


def _lane(sitting: Sitting, episodes: Sequence[Episode], steps: int) -> Lane:
    """Whole episodes, one after another, and perhaps the start of one more."""
    lane = Lane()
    calls = [call for episode in episodes for call in episode.calls(steps)]
    ended = True
    before: dict[str, Any] = {}
    with closing(sitting.bench.play(calls)) as run:
        for index, frame in run:
            call = calls[index]
            if isinstance(frame, Fault) or frame is SKIPPED or len(lane.rows) == steps:
                break
            if call.starts_episode and not ended:
                break
            driver = sitting.bench.driver
            now, ended = thaw(freeze(frame)), driver.over
            if call.starts_episode:
                lane.seeds.append(call.argument)
                driver.tap()
            else:
                lane.actions.append(call.argument)
                lane.rows.append(driver.transition(before, now))
            lane.frames.append(driver.for_playback(now))
            before = now
    return lane


def _lanes(sitting: Sitting) -> list[Lane]:
    episodes, steps = sitting.dossier.episodes, max(2, sitting.dossier.share // 4)
    short = [episode for episode in episodes if episode.ended and len(episode.actions) < steps / 2]
    pool = [
        *short[: 2 * steps],
        *[
            episode
            for episode in episodes
            if not episode.ended or len(episode.actions) >= steps / 2
        ],
    ]
    return [_lane(sitting, (pool[start::2] or pool)[:steps], steps) for start in (0, 1)]


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*path, key))
    else:
        yield path, value


def _equal(got: Any, expected: Any, tolerance: float) -> bool:
    """A library may add a dimension of one, and store a float in single precision."""
    got, expected = np.asarray(got).ravel(), np.asarray(expected).ravel()
    if got.shape != expected.shape or expected.dtype.kind != "f" or got.dtype.kind not in "fiu":
        return bool(got.tolist() == expected.tolist())
    return bool(
        np.allclose(got, expected, max(tolerance, 1e-6), max(tolerance, 1e-30), equal_nan=True)
    )


def _first_difference(
    sitting: Sitting, lanes: list[Lane], streams: list[list[Any]]
) -> Fault | None:
    for number, (lane, stream) in enumerate(zip(lanes, streams, strict=False)):
        for step, (expected, got) in enumerate(zip(lane.rows, stream, strict=False)):
            found = dict(_leaves(got))
            for path, value in _leaves(expected):
                if path[0] not in got or sitting.ignores(
                    (path[0].removeprefix("next_"), *path[1:])
                ):
                    continue
                if path not in found or not _equal(found[path], value, sitting.plan.tolerance):
                    seen = show(found[path]) if path in found else "missing"
                    place = f"{dotted(path)} of sub-env {number}, row {step},"
                    message = f"{place} is {seen}, but the env gave {show(value)}"
                    code = expression((f"streams[{number}][{step}]", *path))
                    check = f"{code} == {literal(value)}"
                    if np.asarray(value).dtype.kind in "biuf":
                        check = (
                            f"np.allclose(np.ravel({code}), np.ravel({literal(value)}), 1e-6, 0)"
                        )
                    return Fault("ENV-23", "differs", message, path=path, check=check)
    return None


def _try(
    sitting: Sitting, backend: str, route: str, lanes: list[Lane], makers: list[Any]
) -> Fault | None:
    sitting.bench.meter.tick()
    try:
        streams = play(backend, route, makers, lanes)
    except Unsupported:
        raise
    except Exception as error:
        source = authors_line(frames_of(error))[1]
        return Fault("ENV-23", "raises", f"it raised {described(error)}", source=source)
    if not all(streams):
        return Fault("ENV-23", "empty", "it returned no rows")
    return _first_difference(sitting, lanes, streams)


def _build(parcel: Parcel[Target]) -> Any:
    return parcel.open().build()


def _source(
    backend: str, route: str, lanes: list[Lane], bench: Bench, fault: Fault, _: Sequence[Call]
) -> str:
    given = ",\n".join(f"    Lane({lane.seeds}, {literal(lane.actions)})" for lane in lanes)
    body = (
        "from pytest_rlconform.envs.routes import Lane, play\n\n"
        f"lanes = [\n{given},\n]\nstreams = play({backend!r}, {route!r}, [make, make], lanes)\n"
        f"assert {fault.check or 'all(streams)'}"
    )
    return scripts.script(bench, fault, scripts.in_main(body))


def run(sitting: Sitting, check: str, backend: str, route: str) -> None:
    driver = sitting.bench.driver
    route_module(backend).require_fit(driver.env, route)
    if sitting.bench.single:
        raise Blocked("it needs several instances")
    broken = [rule for rule in sitting.so_far.failed() if rule not in ("ENV-3", "ENV-5", "ENV-23")]
    broken += ["ENV-13"] * bool(sitting.so_far.findings.get("ENV-13/default"))
    if broken:
        raise Blocked(f"the env breaks {broken[0]}, which would show here again")
    if not sitting.lanes:
        sitting.lanes = _lanes(sitting)
    lanes = sitting.lanes
    try:
        parcel = Parcel(sitting.bench.target).pack()
    except Exception as error:
        raise Blocked(f"the factory cannot be sent to a worker: {described(error)}") from None
    # After a hang or a crash of the real env, only the stand-in is left to try.
    fault = sitting.loss or _try(sitting, backend, route, lanes, [partial(_build, parcel)] * 2)
    if fault is None:
        sitting.cover(sum(len(lane.rows) for lane in lanes), check)
        sitting.minutes.facts[f"route {backend} {route}"] = True
        return
    stand_ins = [driver.stand_in(lane) for lane in lanes]
    library = sitting.lost_twice or _try(sitting, backend, route, lanes, stand_ins)
    verdict = (
        "The library is at fault: a stand-in that only plays back the env's data fails there too."
        if library
        else "The env is at fault: a stand-in that only plays back its data comes through intact."
    )
    fault = replace(
        fault,
        rule="ENV-23",
        message=f"through {backend} {route}, {fault.message}. {verdict}",
        soft=check.endswith("/own"),
        fix=_LIBRARY_FIX if library else "",
    )
    signature = f"{'library' if library else 'env'}:{route}"
    sitting.report(
        fault, [], write=partial(_source, backend, route, lanes), check=check, signature=signature
    )
