"""The stages of certifying, in order. Each is one request, so a crash costs no earlier result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..plan import Plan, check_key
from ..routes import ROUTES
from ..sitting import Sitting
from . import batch, explore, fingerprint, independence, looks, manners, seeding, stack, stream


@dataclass(frozen=True)
class Stage:
    name: str
    run: Callable[[Sitting], None]
    checks: tuple[str, ...]
    share: float  # the most that it may take of the time that is left
    replays: bool = True
    survivable: bool = False  # a hang or crash here is its own check's finding, not ENV-9's
    essential: bool = False  # later stages rely on it

    @property
    def keys(self) -> list[str]:
        return [check_key(check) for check in self.checks]


def stages_for(plan: Plan, library: str = "") -> list[Stage]:
    """`library` is the env's own, once that is known."""
    stages = [
        Stage("exploring", explore.run, explore.CHECKS, 0.35, replays=False, essential=True),
        Stage("state and views", looks.run, ("ENV-2", "ENV-3"), 0.1, replays=False),
        Stage("seeding", seeding.run, seeding.CHECKS, 0.45, essential=True),
        Stage("unseeded resets", stream.run, ("ENV-12",), 0.2),
        Stage("other processes", seeding.across_processes, ("ENV-11",), 0.25),
        Stage("a used process", seeding.in_a_used_process, ("ENV-15",), 0.15),
        Stage("two instances", independence.instances, ("ENV-15",), 0.2),
        Stage("rows", batch.run, ("ENV-16", "ENV-17"), 0.5),
        Stage("rendering", independence.rendering, ("ENV-18",), 0.25, False, survivable=True),
    ]
    stages += [Stage("fingerprint", fingerprint.run, (), 0.4)] * plan.fingerprint
    for backend in dict.fromkeys([*([library] if library in ROUTES else []), *plan.backends]):
        check = f"ENV-23/{backend if backend in plan.backends else 'own'}"
        for route in ROUTES[backend]:
            run = partial(stack.run, check=check, backend=backend, route=route)
            stages.append(Stage(f"{backend} {route}", run, (check,), 0.4, survivable=True))
    stages.append(Stage("conventions", manners.run, ("ENV-22",), 0.5, replays=False))
    stages.append(Stage("copies", independence.copies, ("ENV-21",), 1, survivable=True))
    wanted = [bool(set(stage.keys) & set(plan.checks)) or not stage.checks for stage in stages]
    replayed = any(
        stage.replays or stage.name == "rendering"
        for stage, w in zip(stages, wanted, strict=True)
        if w
    )
    return [
        stage
        for stage, is_wanted in zip(stages, wanted, strict=True)
        if is_wanted or (stage.essential and (replayed or not stage.replays))
    ]
