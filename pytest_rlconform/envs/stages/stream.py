"""An unseeded reset goes on with the stream that the last seed began."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from .. import scripts
from ..bench import Bench
from ..calls import Call
from ..faults import Fault
from ..frozen import Frozen, differences
from ..generators import state_of
from ..sitting import Sitting

_EPISODES = 32
_STEPS = 15
_FALSE_ALARM = 1e-5


def _replay(sitting: Sitting, seeds: Sequence[int | None], steps: list[Call]) -> list[list[Frozen]]:
    calls = [call for seed in seeds for call in (Call("reset", seed), *steps)]
    tape = [
        {k: v for k, v in frame.items() if k != "info"} for frame in sitting.bench.record(calls)
    ]
    size = len(steps) + 1
    return [tape[start : start + size] for start in range(0, len(tape), size)]


def _alike(sitting: Sitting, first: list[Frozen], second: list[Frozen]) -> bool:
    found = (d for pair in zip(first, second, strict=True) for d in differences(*pair))
    return all(sitting.ignores(difference.path) for difference in found)


def _distinct_source(bench: Bench, fault: Fault, calls: Sequence[Call], seeded: bool) -> str:
    driver = bench.driver
    observation = driver.snapshot_source(driver.observation_path[0])
    keep = f"\nepisode.append({observation})"
    lines = [driver.reset_source(*(("seed=seed", "seed") if seeded else ("", None))) + keep]
    if steps := [call for call in calls if call.verb == "step"]:
        lines.append(
            scripts.steps_source(
                bench, steps, keep + "\nepisode.append(reward)" * (driver.library != "torchrl")
            )
        )
    body = f"""\
env, seen = make(), set()
{driver.reset_source("seed=1", 1)}
for seed in range({_EPISODES}):
    episode = []
{scripts.indented(chr(10).join(lines))}
    seen.add(repr(episode))
assert len(seen) > 1, "every episode is the same\""""
    return scripts.script(bench, fault, scripts.in_main(body))


def _overridden_generator(sitting: Sitting, steps: list[Call]) -> str | None:
    """One that the env draws from, but that is in the same state whatever the seed."""
    calls = [Call("reset", 1), *steps, Call("reset"), Call("reset", 2)]
    moments = [
        {
            name: (id(g), g, state_of(g))
            for name, g in sitting.bench.driver.generators(refresh=True).items()
        }
        for _ in sitting.bench.play(calls)
    ]
    for name, (identity, _, state) in moments[0].items():
        later = [moment[name] for moment in moments[1:] if name in moment]
        remade = name.endswith("._np_random") and any(seen[0] != identity for seen in later)
        drawn = any(seen[2] != state for seen in later)
        if name in moments[-1] and moments[-1][name][2] == state and (drawn or remade):
            return name
    return None


def _repeats(sitting: Sitting) -> None:
    dossier = sitting.dossier
    longest = max(dossier.episodes, key=lambda episode: len(episode.actions[:_STEPS]))
    count = min(_EPISODES, dossier.share)
    for steps in ([], longest.calls(min(_STEPS, dossier.share // _EPISODES))[1:]):
        first, *unseeded = _replay(sitting, [1, *[None] * (count + 1)], steps)[1:]
        sitting.cover(len(steps) * count, "ENV-12")
        if not all(_alike(sitting, first, episode) for episode in unseeded):
            return
        seeded = _replay(sitting, range(1, count + 1), steps)
        alike = sum(_alike(sitting, first, episode) for episode in seeded)
        # Fisher's exact test: an env whose starts hardly vary may well repeat itself.
        if math.comb(count + alike, count) / math.comb(2 * count, count) < _FALSE_ALARM:
            message = f"{count} unseeded resets in a row gave one episode, but seeds give several"
            fault = Fault("ENV-12", "repeats", message, len(steps) + 1)
            calls = [Call("reset", 1), Call("reset"), *steps]
            sitting.report(fault, calls, write=partial(_distinct_source, seeded=False))
            return


def _constant_seed(sitting: Sitting) -> None:
    steps = sitting.dossier.episodes[0].calls(_STEPS)[1:]
    if name := _overridden_generator(sitting, steps):
        first, *others = _replay(sitting, range(1, 9), steps)
        if all(_alike(sitting, first, episode) for episode in others):
            message = f"every seed gives the same episode, and leaves {name} in the same state"
            fault = Fault("ENV-10", "constant-seed", message, fix="Pass on the seed that is given.")
            calls = [Call("reset", 1), *steps]
            sitting.report(fault, calls, write=partial(_distinct_source, seeded=True))


def run(sitting: Sitting) -> None:
    first, *rest = sitting.dossier.sample(sitting.dossier.share)
    calls = [
        first,
        *(replace(call, argument=None) if call.starts_episode else call for call in rest),
    ]
    calls += [Call("reset")] * min(16, sitting.dossier.share)
    if faults := sitting.compare(calls, None, "ENV-12"):
        # Unless seeded resets show it too, which the seeding trials missed.
        if not sitting.is_unsteady("ENV-12", [first, *rest][: faults[0].at + 1]):
            when = "in a second run from the same seed"
            sitting.report_difference("ENV-12", "leaves-stream", when, calls, faults)
        if not faults[0].soft:
            return
    _repeats(sitting)
    _constant_seed(sitting)
