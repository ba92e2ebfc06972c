"""A second instance, rendering and copying: none of them may change an episode."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import cycle

import numpy as np

from ...core.outcomes import Blocked, Outcome, Unsupported
from ..calls import Call, as_extra
from ..faults import Fault
from ..sitting import Sitting

# Python that is true of a mode's picture. "human" opens a window, so it is never chosen.
_PICTURES = {
    "rgb_array": "isinstance(picture, np.ndarray) and picture.dtype == np.uint8 "
    "and picture.ndim == 3 and picture.shape[2] == 3",
    "ansi": "isinstance(picture, str)",
    "depth_array": "isinstance(picture, np.ndarray) and picture.ndim == 2",
    "human": "picture is None",
}
NO_DISPLAY = re.compile(
    r"ImportError|ModuleNotFound|DependencyNotInstalled|glfw|OpenGL|gladLoadGL|EGL|pyglet|DISPLAY"
    r"|mujoco.(?:FatalError|rendering)|mujoco_rendering|video (?:device|system)",
    re.IGNORECASE,
)


def instances(sitting: Sitting) -> None:
    if sitting.bench.single:
        raise Blocked("it needs a second instance")
    if sitting.so_far.findings.get("ENV-13/default"):
        raise Blocked("instances share a global generator (ENV-13)")
    dossier = sitting.dossier
    others = cycle(as_extra(dossier.trials[2], other=True))
    calls: list[Call] = []
    for index, call in enumerate(dossier.trials[1]):
        calls.append(call)
        if index == len(dossier.trials[1]) * 3 // 4:  # and a new one is built
            calls += as_extra([Call("close"), dossier.trials[3][0]], other=True)
        elif index:
            calls.append(next(others))
    when = "while a second instance is in use"
    sitting.try_disturbance("ENV-15", "shared-state", when, calls, sitting.tape(1))


def rendering(sitting: Sitting) -> None:
    bench, driver = sitting.bench, sitting.bench.driver
    mode = driver.render_mode
    if mode is None:
        offered = [mode for mode in _PICTURES if mode in driver.render_modes and mode != "human"]
        if not offered:
            raise Unsupported("the env offers no render mode that needs no window")
        if bench.single or not bench.target.accepts("render_mode"):
            raise Blocked(f"the env is built with no render_mode; build it with {offered[0]!r}")
        mode = offered[0]
        bench.arguments = {"render_mode": mode}
    try:
        _render(sitting, mode)
    finally:
        bench.arguments = {}


def _render(sitting: Sitting, mode: str) -> None:
    calls: list[Call] = []
    plain = sitting.dossier.sample(sitting.dossier.share // 2)
    for index, call in enumerate(plain):
        # Pictures are slow, so most steps go without. An episode's first and last do not.
        edge = call.starts_episode or plain[(index + 1) % len(plain)].starts_episode
        calls += [
            call,
            *[Call("render", extra=True)] * ((edge and index < 100) or index % 12 < 1 or index < 6),
        ]
    check = _PICTURES.get(mode, "True") if not sitting.bench.driver.rows else "True"
    with closing(sitting.bench.play(calls)) as run:
        for index, frame in run:
            if isinstance(frame, Fault) and NO_DISPLAY.search(frame.message + frame.source):
                raise Blocked(f"nothing can be rendered here: {frame.message}")
            if calls[index].verb != "render":
                continue
            if isinstance(frame, Fault):
                sitting.excuse(Outcome.BLOCKED, "render raises (ENV-8)", "ENV-18")
                sitting.report_breach(replace(frame, at=index), calls[: index + 1])
                return
            if not eval(check, {"np": np, **frame}):
                got = frame["picture"]
                form = (
                    f"{type(got).__name__} {getattr(got, 'dtype', '')} {getattr(got, 'shape', '')}"
                )
                message = f"in the mode {mode!r}, render returned {form.strip()}"
                fix = f"Return a picture such that {check}."
                sitting.report(
                    Fault("ENV-18", "wrong-picture", message, index, check=check, fix=fix),
                    calls[: index + 1],
                )
                check = "True"
    if reason := sitting.so_far.facts.get("unreplayable"):
        raise Blocked(reason)
    sitting.try_disturbance("ENV-18", "changes-episode", "if the env is rendered", calls)


def copies(sitting: Sitting) -> None:
    if sitting.bench.single:
        raise Blocked("a copy would be a second instance")
    share = sitting.dossier.share // 2
    episode = max(sitting.dossier.episodes[:20], key=lambda episode: len(episode.actions[:share]))
    first, *steps = episode.calls(share)
    onward = [Call("reset")] * ("ENV-12" not in sitting.so_far.failed())
    refusals = []
    for how in ("deepcopy", "pickle"):
        middle = min(len(steps) // 3, 10)
        calls = [first, *steps[:middle], Call("copy", how, extra=True), *steps[middle:], *onward]
        *_, (_, copied) = sitting.bench.play(calls[: middle + 2])
        if isinstance(copied, Fault):
            refusals.append(copied.message)
        elif sitting.try_disturbance("ENV-21", "state-lost", f"on a copy made by {how}", calls):
            return
    if len(refusals) == 2:
        raise Unsupported(f"the env cannot be copied: {refusals[0]}")
