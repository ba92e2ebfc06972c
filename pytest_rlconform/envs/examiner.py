"""The runner's job: load the target, and sit each stage that the caller asks for."""

import gc
import pickle
import sys
import warnings
from dataclasses import dataclass, replace
from multiprocessing import active_children
from pathlib import Path

import cloudpickle

from ..backends import torch_process
from ..core.outcomes import Blocked, Outcome, Unsupported
from ..errors import UsageError
from ..isolation.heap import lasting
from ..isolation.messages import Reply
from ..isolation.post import Post
from .bench import Bench
from .faults import Fault, their_traceback
from .meter import FatalCall, Meter, OutOfTime, shared_count
from .minutes import Minutes
from .parcel import Parcel
from .plan import Plan
from .routes import route_module
from .shrink import last_episodes
from .sitting import Sitting
from .stages import Stage
from .target import Target

LOADING, BUILDING = "loading", "building"


@dataclass
class Request:
    stage: Stage | str
    so_far: Minutes
    seconds: float
    # When a stage is sat again after a hang or crash: that fault, and the call that it came from.
    loss: Fault | None = None
    fatal: int = -1
    lost_twice: bool = False


class Examiner:
    def __init__(self, target: Target, plan: Plan, folder: Path) -> None:
        self.parcel, self.folder = Parcel((target, plan)), folder
        self.sitting: Sitting | None = None

    def survived_fork(self) -> bool:
        """Neither CUDA nor JAX works in a fork of a process that has used it."""
        return "jax" not in sys.modules and torch_process.survived_fork()

    def warm_up(self) -> None:
        pass

    def serve(self, post: Post) -> None:
        self.post = post
        # A host's capture of output, and its filters of warnings, stay with the host.
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        warnings.simplefilter("ignore")
        post.prepare_for_crashes()
        post.answer(self._respond, [])

    def _respond(self, request: Request) -> Reply:
        try:
            sitting = self.sitting = self.sitting or self._load()
            sitting.begin(request.so_far, request.loss, request.lost_twice)
            if request.stage != LOADING:
                self._sit(sitting, request)
        except UsageError as error:
            return Reply(error)
        except Exception as error:
            return Reply(RuntimeError(their_traceback(error, whole=True)))
        failed_route = any(check.startswith("ENV-23") for check in sitting.minutes.findings)
        return Reply(sitting.minutes, spoilt=failed_route and bool(active_children()))

    def _load(self) -> Sitting:
        torch_process.ask_about_cuda_without_starting_it()
        try:
            with lasting():
                target, plan = self.parcel.open()
                target.load()
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            raise UsageError(f"the env did not load:\n{their_traceback(error)}") from None
        for backend in plan.backends:
            try:
                with lasting():
                    route_module(backend)
            except Exception as error:
                raise UsageError(
                    f"the backend {backend} cannot be imported:\n{their_traceback(error)}"
                ) from None
        torch_process.use_one_thread()
        if torch_process.has_started_cuda():  # on import, so forked workers could not use it
            self.post.brief = replace(self.post.brief, start_method="spawn")
        # Snapshots come by the thousand and hold no cycles, so looking for those is wasted.
        gc.set_threshold(20_000)
        self.post.prepare_for_workers()
        meter = Meter(shared_count(self.folder / "count"))
        sitting = Sitting(Bench(target, meter, single=plan.single_instance), plan)
        if (saved := self.folder / "dossier").exists():
            sitting.dossier = pickle.loads(saved.read_bytes())
        elif "ENV-11/default" in plan.checks and not plan.single_instance:
            sitting.witnesses  # noqa: B018  they import while the env is explored
        return sitting

    def _sit(self, sitting: Sitting, request: Request) -> None:
        stage, bench = request.stage, sitting.bench
        if not hasattr(bench, "driver"):
            self._meet(sitting)
        if isinstance(stage, str):
            return
        bench.meter.start(request.seconds, request.fatal)
        try:
            stage.run(sitting)
        except OutOfTime:
            sitting.run_out_of_time()
        except (Blocked, Unsupported) as reason:
            outcome = Outcome.BLOCKED if isinstance(reason, Blocked) else Outcome.UNSUPPORTED
            uncovered = [key for key in stage.keys if not sitting.minutes.covered[key]]
            sitting.excuse(outcome, str(reason), *uncovered)
        except FatalCall:
            assert request.loss
            calls = last_episodes(bench.trail[: bench.position + 1 or None], 3000)
            sitting.report(replace(request.loss, at=len(calls) - 1), calls)
        finally:
            bench.arguments = {}
        if stage.name == "exploring":
            (self.folder / "dossier").write_bytes(cloudpickle.dumps(sitting.dossier.trimmed()))

    def _meet(self, sitting: Sitting) -> None:
        bench, facts = sitting.bench, sitting.minutes.facts
        bench.meter.start(float("inf"))
        try:
            driver = bench.first_build()
        except Fault as fault:
            sitting.report(fault, [])
            driver, facts["stopped"] = bench.driver, "the env's spaces cannot be used (ENV-1)"
        facts |= {"api": driver.api, "library": driver.library, "single_instance": bench.single}
        facts["versions"] = _versions(
            driver.library, type(getattr(driver.env, "unwrapped", driver.env))
        )
        if driver.rows < 2:
            sitting.excuse(
                Outcome.UNSUPPORTED, "the env is not a batch of rows", "ENV-16", "ENV-17"
            )
        elif not driver.resets_rows:
            sitting.excuse(Outcome.UNSUPPORTED, "the env takes no reset_mask", "ENV-17")
        if driver.nondeterministic:
            facts["nondeterministic"] = True
        bench.release(driver)


def _versions(library: str, env_class: type) -> dict[str, str]:
    names = [library, env_class.__module__.partition(".")[0], "numpy"]
    names += ["tensordict", "torch"] if library == "torchrl" else ["gymnasium"]
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in names}
    return {name: str(version) for name, version in found.items() if version}
