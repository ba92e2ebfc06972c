"""Users' subclasses of the libraries' classes."""

import textwrap

import pytest

from ..harness import environment, pytest_in

pytestmark = pytest.mark.libraries

# Whole test modules, with the rule that must catch each.
TEN_LINES = {
    ("Sb3Ring", "RING-1"): """
        from pytest_rlconform import add_checks
        from stable_baselines3.common.buffers import ReplayBuffer
        class Sb3Ring(ReplayBuffer):
            def add(self, *arguments):
                super().add(*arguments)
                if self.pos == 0:
                    self.pos = 1
        add_checks(Sb3Ring)
    """,
    ("TorchRing", "RING-1"): """
        from pytest_rlconform import add_checks
        from torchrl.data import RoundRobinWriter
        class TorchRing(RoundRobinWriter):
            def add(self, data):
                index = super().add(data)
                self._cursor = self._cursor or 1
                return index
        add_checks(TorchRing)
    """,
    ("TianshouRing", "RING-1"): """
        from pytest_rlconform import add_checks
        from tianshou.data import ReplayBuffer
        class TianshouRing(ReplayBuffer):
            def add(self, *arguments, **options):
                added = super().add(*arguments, **options)
                self._insertion_idx = self._insertion_idx or 1
                return added
        add_checks(TianshouRing)
    """,
    ("Sb3Halves", "END-2"): """
        from pytest_rlconform import add_checks
        from stable_baselines3.common.vec_env import VecEnvWrapper
        class Sb3Halves(VecEnvWrapper):
            def reset(self):
                return self.venv.reset() / 2
            def step_wait(self):
                obs, *rest = self.venv.step_wait()
                return obs / 2, *rest
        add_checks(Sb3Halves)
    """,
    ("GymHalves", "END-2"): """
        from gymnasium.vector import VectorWrapper
        from pytest_rlconform import add_checks
        class GymHalves(VectorWrapper):
            def reset(self, **options):
                obs, infos = self.env.reset(**options)
                return obs / 2, infos
            def step(self, actions):
                obs, *rest = self.env.step(actions)
                return obs / 2, *rest
        add_checks(GymHalves)
    """,
}
BASES = {
    "cpprb": "ReplayBuffer PrioritizedReplayBuffer MPReplayBuffer HindsightReplayBuffer",
    "gymnasium.vector": "SyncVectorEnv AsyncVectorEnv",
    "rlconform_reference": "VectorEnv AsyncEnv Collector RingBuffer",
    "stable_baselines3": "PPO DQN HerReplayBuffer",
    "stable_baselines3.common.buffers": """ReplayBuffer DictReplayBuffer NStepReplayBuffer
        RolloutBuffer DictRolloutBuffer""",
    "stable_baselines3.common.vec_env": "DummyVecEnv SubprocVecEnv",
    "tianshou.data": """Collector AsyncCollector ReplayBuffer VectorReplayBuffer HERReplayBuffer
        PrioritizedReplayBuffer PrioritizedVectorReplayBuffer CachedReplayBuffer""",
    "tianshou.env": "DummyVectorEnv SubprocVectorEnv ShmemVectorEnv",
    "torchrl.collectors": """Collector AsyncCollector MultiSyncCollector MultiAsyncCollector
        AsyncBatchedCollector""",
    "torchrl.data": """ReplayBuffer TensorDictReplayBuffer PrioritizedReplayBuffer
        TensorDictPrioritizedReplayBuffer ListStorage LazyStackStorage TensorStorage
        LazyTensorStorage LazyMemmapStorage RandomSampler SamplerWithoutReplacement
        PrioritizedSampler SliceSampler SliceSamplerWithoutReplacement PrioritizedSliceSampler
        RoundRobinWriter TensorDictRoundRobinWriter TensorDictMaxValueWriter""",
    "torchrl.envs": "SerialEnv ParallelEnv ThreadingAsyncEnvPool ProcessorAsyncEnvPool GymWrapper",
}
EVERY_BASE = f"""
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from pytest_rlconform import add_checks, backend_for

def subclass(base, name):
    def __init__(self, *arguments, mark=False, **options):
        Path(name + ".built" * mark).touch()
        base.__init__(self, *arguments, **options)

    return type(base)(name, (base,), {{"__init__": __init__, "__module__": __name__}})

for module, names in {BASES}.items():
    for base in names.split():
        name = f"{{module}}.{{base}}".replace(".", "_")
        globals()[name] = own = subclass(getattr(import_module(module), base), name)
        backend = backend_for(partial(own, mark=True))
        add_checks(replace(backend, variants=backend.variants[:1]))
"""
# For each base one check, of a rule that makes its role do some work.
FEW_CHECKS = """
def pytest_collection_modifyitems(items):
    def of(rules, wanted):
        return [i for i in items if rules & i.extra_keyword_matches and wanted in i.nodeid]

    rules = {"STEP-1", "ASYNC-1", "COLL-1", "RING-1", "RING-6", "RING-8", "PRIO-1", "WRITE-3"}
    rules |= {f"RET-{number}" for number in range(1, 7)}
    firsts = {item.nodeid.split("::")[1]: item for item in reversed(of(rules, "test_bases"))}
    short = of({"END-2"}, "Halves") + of({"RING-1"}, "capacity-5")
    items[:] = [*firsts.values(), *(item for item in short if "test_bases" not in item.nodeid)]
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """One run, since importing the libraries costs more than the checks."""
    folder = tmp_path_factory.mktemp("subclasses")
    for (name, _), code in TEN_LINES.items():
        (folder / f"test_{name}.py").write_text(textwrap.dedent(code))
    (folder / "test_bases.py").write_text(EVERY_BASE)
    (folder / "conftest.py").write_text(FEW_CHECKS)
    run = pytest_in(folder, "--rl-report=report.json", env=environment(NUMBA_DISABLE_JIT="1"))
    return folder, [result for result in run.red() if not result.get("waived")]


def test_ten_lines_catch_a_ring_off_by_one_and_a_forgotten_terminal_observation(checked):
    assert all(len(code.strip().splitlines()) <= 10 for code in TEN_LINES.values())
    _, red = checked
    assert {(result["subject"], result["rule"]) for result in red} == set(TEN_LINES)
    for result in red:
        assert result["signature"].endswith((":row", "untransformed:final-observation"))


def test_each_public_class_can_be_subclassed(checked):
    folder, _ = checked
    names = {f"{m}.{base}".replace(".", "_") for m, some in BASES.items() for base in some.split()}
    assert {path.stem for path in folder.glob("*.built")} == names


FEWER_OPTIONS = """
from gymnasium.vector import SyncVectorEnv
from pytest_rlconform import add_checks

class Plain(SyncVectorEnv):
    def __init__(self, makers):
        super().__init__(makers)

class Needy(SyncVectorEnv):
    def __init__(self, makers, *, label, **options):
        super().__init__(makers, **options)

add_checks(Plain, rules="STEP-2")
add_checks(Needy, rules="STEP-2")
"""


def test_subclass_with_other_arguments_than_its_base(tmp_path):
    (tmp_path / "test_a.py").write_text(FEWER_OPTIONS)
    run = pytest_in(tmp_path, "--rl-report=report.json")
    assert {r["outcome"] for r in run.where(subject="Plain")} == {"pass", "unsupported"}
    assert "Plain takes no autoreset_mode=" in run.output + str(run.results)
    for result in run.where(subject="Needy"):
        assert result["outcome"] == "error"
        assert "'label'" in result["message"] and "functools.partial" in result["message"]
