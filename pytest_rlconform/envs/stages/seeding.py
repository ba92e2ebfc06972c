"""Does a seed fix the episodes? If not, is it the seed, a global generator or left-over state?"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle

from ...core.outcomes import Blocked, Outcome
from .. import scripts
from ..calls import Call, Episode, as_extra, locate
from ..faults import Fault
from ..frozen import same
from ..sitting import Sitting

CHECKS = ("ENV-10", "ENV-13", "ENV-14/after-end", "ENV-14/mid-episode")
_LEAKS = {"after-end": "after earlier episodes", "mid-episode": "after a reset in mid-episode"}


def before_each_episode(calls: Sequence[Call], more: Callable[[], list[Call]]) -> list[Call]:
    return [c for call in calls for c in ([*more(), call] if call.starts_episode else [call])]


def _differs(sitting: Sitting, calls: list[Call], tries: int = 3) -> bool:
    return any(not fault.soft for _ in range(tries) for fault in sitting.compare(calls))


def _blame_seeding(sitting: Sitting, calls: list[Call], faults: list[Fault], when: str) -> bool:
    """Take one cause away at a time. Reports nothing if it is none of these."""
    calls = calls[: faults[0].at + 1]
    report = partial(sitting.report_difference, when=when, calls=calls, faults=faults)
    if locate(calls, faults[0].at)[0] == 0:
        nonzero = [replace(c, argument=c.argument or 77) if c.starts_episode else c for c in calls]
        if not _differs(sitting, nonzero):
            report("ENV-10", "seed-zero", fix="Write `if seed is not None`, not `if seed`.")
            return True
    pinned = before_each_episode(calls, lambda: [Call("seed_globals", 1)])
    if not _differs(sitting, [Call("seed_globals", 1), *pinned]):
        report("ENV-13", "global-generator")
        sitting.excuse(
            Outcome.BLOCKED, "a global generator decides the episodes (ENV-13)", "ENV-10"
        )
        return True
    # The first reset lets a generator that is made on first use come into being.
    pin = [Call("reset", 0), Call("seed_generators", 1)]
    unpinned = before_each_episode(calls, lambda: pin[:1])
    pinned = before_each_episode(calls, lambda: pin)
    if not _differs_after_seeding(sitting, pinned) and _differs_after_seeding(sitting, unpinned):
        names = (
            " or ".join(list(sitting.bench.driver.generators(refresh=True))[:3]) or "its generator"
        )
        report(
            "ENV-10",
            "seed-ignored",
            fix=f"The seed does not reach {names}. Seed it whenever a seed is given.",
        )
        return True
    return False


def _differs_after_seeding(sitting: Sitting, calls: list[Call]) -> bool:
    """As `_differs`, but without the resets that only make way for seeding the generators."""
    compared = [call for call in calls if not call.extra]
    for _ in range(2):
        tapes = (sitting.bench.record(calls, disturbed=side) for side in (False, True))
        for index, (first, second) in enumerate(zip(*tapes, strict=True)):
            following = compared[index + 1].verb if index + 1 < len(compared) else "step"
            if compared[index].verb == "reset" and following in ("reset", "seed_generators"):
                continue
            if any(not fault.soft for fault in sitting.contrast(first, second, index)):
                return True
    return False


def _on_fresh_envs(sitting: Sitting, numbers: range) -> bool:
    for number in numbers:
        calls = sitting.dossier.trials[number]
        faults = sitting.compare(calls, sitting.tape(number), "ENV-10")
        when = "in a second run with the same seed"
        if faults and faults[0].soft:
            sitting.report_difference("ENV-10", "", when, calls, faults)
        elif faults:
            if _blame_seeding(sitting, calls, faults, when):
                return False
            if _agree_in_new_processes(sitting, calls):
                sitting.report_difference(
                    "ENV-15",
                    "outlives-instance",
                    "on a second instance, once the first is closed",
                    calls,
                    faults,
                )
                sitting.excuse(Outcome.BLOCKED, "state outlives an instance (ENV-15)", "ENV-10")
            else:
                sitting.report_difference("ENV-10", "unseeded", when, calls, faults)
            return False
    return True


def _agree_in_new_processes(sitting: Sitting, calls: list[Call]) -> bool:
    try:
        return (
            not sitting.bench.single and _between_processes(sitting, calls, hard_only=True) is None
        )
    except Blocked:
        return False


def _up_to_a_rows_end(sitting: Sitting) -> list[Episode]:
    """A batch never ends as a whole, but the moment when a row has just ended is as telling."""
    bench, cut = sitting.bench, []
    for episode in sitting.dossier.episodes[:3]:
        ends = [
            bench.driver.ends["episodes"]
            for _ in bench.play(episode.calls(sitting.dossier.share // 3))
        ]
        steps = [step for step in range(1, len(ends)) if ends[step] > ends[step - 1]]
        cut += [Episode(episode.seed, episode.actions[:step], True) for step in steps[:3]]
    return cut


def _pasts(sitting: Sitting, case: str) -> Iterator[list[Call]]:
    """What an env has been through, before each episode of a trial."""
    episodes, share = sitting.dossier.episodes, sitting.dossier.share
    if case == "after-end":
        ended = (
            _up_to_a_rows_end(sitting)
            if sitting.bench.driver.rows
            else [e for e in episodes if e.ended]
        )
        # The longest first, since it has had the most chances to leave something behind.
        ended = sorted(ended or episodes, key=lambda episode: -len(episode.actions))
        spread = [*ended[:2], *ended[:: max(1, len(ended) // 12)][::-1]]
        return (episode.calls(share * 5) for episode in cycle(spread))
    cuts = cycle([0.9, 0.5, 0.0, 0.25, 0.75])
    return (
        episode.calls(
            min(
                max(1, int(len(episode.actions) * cut)), len(episode.actions) - episode.ended, share
            )
        )
        for episode, cut in zip(cycle(episodes[::-1]), cuts, strict=False)
    )


def _on_a_used_env(
    sitting: Sitting, case: str, pasts: Iterator[list[Call]], numbers: range
) -> bool:
    """Whether a seed still fixes the episodes."""
    dossier, check = sitting.dossier, f"ENV-14/{case}"
    if check in sitting.so_far.excused or check in sitting.minutes.failed_checks():
        return True
    for number in numbers[case == "mid-episode" :: 2]:
        spent = 0
        lead: list[Call] = []
        # Some state is only ever set, so the first episode, on a fresh env, is the one to spoil.
        while len(lead) < dossier.share // 2:
            lead += next(pasts)

        def past() -> list[Call]:
            nonlocal spent
            calls = next(pasts) if spent < dossier.share else []
            spent += len(calls)
            return as_extra(calls)

        calls = as_extra(lead) + before_each_episode(dossier.trials[number], past)
        if not (faults := sitting.compare(calls, sitting.tape(number), check)):
            continue
        if sitting.is_unsteady(check, calls[: faults[0].at + 1]):
            return False
        if not faults[0].soft and _blame_seeding(
            sitting, calls, faults, "with the same seed on a used env"
        ):
            return False
        sitting.report_difference(check, "survives-reset", _LEAKS[case], calls, faults)
        if not faults[0].soft:
            break
    return True


def _on_an_old_env(sitting: Sitting) -> bool:
    """Whether a seed still fixes the episodes."""
    dossier, check = sitting.dossier, "ENV-14/after-end"
    if dossier.old_age is None or "ENV-14" in sitting.minutes.failed():
        return True
    history, tape = dossier.old_age
    found = (
        sitting.contrast(*pair, 0)
        for pair in zip(sitting.tape(0), tape, strict=True)
        if not same(*pair)
    )
    if any(not fault.soft for faults in found for fault in faults):
        calls = as_extra(history()) + dossier.trials[0]
        sitting.try_disturbance(
            check, "survives-reset", "on an env that has been used for long", calls, sitting.tape(0)
        )
    return "ENV-10" not in sitting.minutes.failed()


def _with_global_draws(sitting: Sitting) -> None:
    calls: list[Call] = []
    for index, call in enumerate(sitting.dossier.trials[0]):
        calls += [
            call,
            *[Call("seed_globals", index + 10**6, extra=True)]
            * (call.starts_episode or index % 50 == 0),
        ]
    soft = {"soft": True} if sitting.bench.driver.library == "torchrl" else {}
    when = "once other code has used the global generators"
    sitting.try_disturbance(
        "ENV-13", "shares-global-generator", when, calls, sitting.tape(0), **soft
    )


def _holds(sitting: Sitting) -> bool:
    """A little of each kind first, in case the time cap comes."""
    size = len(sitting.dossier.trials)
    pasts = {case: _pasts(sitting, case) for case in _LEAKS}
    for numbers in (range(2), range(2, size)):
        if not _on_fresh_envs(sitting, numbers):
            return False
        if not numbers.start:
            _with_global_draws(sitting)
        longer = range(numbers.start, min(numbers.stop, size - 1))
        if not all(_on_a_used_env(sitting, case, pasts[case], longer) for case in _LEAKS):
            return False
    return _on_an_old_env(sitting)


def run(sitting: Sitting) -> None:
    if _holds(sitting):
        return
    cause = sitting.minutes.failed()[-1]
    sitting.minutes.facts["unreplayable"] = reason = f"episodes cannot be replayed ({cause})"
    sitting.excuse(Outcome.BLOCKED, reason, *CHECKS)


def _between_processes(
    sitting: Sitting, calls: list[Call], *, hard_only: bool = False
) -> Fault | None:
    """The caller's process is left out: what it has imported or patched is not the env's fault."""
    witnesses, slight = sitting.witnesses, None
    first_seed, *others = witnesses.hash_seeds
    tape = witnesses.record(first_seed, sitting.bench, calls)
    for hash_seed in others:
        for index, pair in enumerate(
            zip(tape, witnesses.record(hash_seed, sitting.bench, calls), strict=True)
        ):
            for fault in () if same(*pair) else sitting.contrast(*pair, index):
                message = (
                    f"{fault.message} in another process (hash seeds {first_seed} and {hash_seed})"
                )
                fault = replace(fault, rule="ENV-11", message=message)
                if not fault.soft:
                    return fault
                slight = slight or fault
    return None if hard_only else slight


def across_processes(sitting: Sitting) -> None:
    if sitting.bench.single:
        raise Blocked("it needs an instance in each of several processes")
    calls = sitting.dossier.sample(sitting.dossier.share * 2)
    fault = _between_processes(sitting, calls)
    sitting.cover(sum(call.verb == "step" for call in calls), "ENV-11")
    sitting.suspect(*["ENV-11"] * bool(fault and not fault.soft))
    if fault and not sitting.is_unsteady("ENV-11", calls[: fault.at + 1]):

        def retry(fewer: list[Call]) -> tuple[Fault, int] | None:
            found = _between_processes(sitting, fewer)
            return (found, found.at + 1) if found and found.kind == fault.kind else None

        write = partial(scripts.across_processes, seeds=sitting.witnesses.hash_seeds)
        signature = "" if fault.soft else "process-dependent"
        sitting.report(fault, calls[: fault.at + 1], retry, write, signature=signature)


def in_a_used_process(sitting: Sitting) -> None:
    """State on a class or module may have settled long ago here, but not in a new process."""
    if sitting.bench.single or "ENV-11" in sitting.so_far.failed():
        return
    with suppress(Blocked):  # which ENV-11 tells
        calls = sitting.dossier.sample(sitting.dossier.share * 2)
        for index, pair in enumerate(
            zip(*sitting.witnesses.first_two_runs(sitting.bench, calls), strict=True)
        ):
            for fault in () if same(*pair) else sitting.contrast(*pair, index):
                if not fault.soft:
                    message = f"{fault.message} on a second instance, once the first is closed"
                    found = replace(fault, rule="ENV-15", message=message)
                    sitting.report(
                        found, calls, None, scripts.two_runs, signature="outlives-instance"
                    )
                    return
