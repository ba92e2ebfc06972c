"""Users' wrappers: no false alarm on sound ones, and each faulty one caught for its own fault."""

import json

import pytest

from ..harness import pytest_in

# A faulty wrapper gets only the rule that must catch it, and a sound one every check. Sound ones
# are left out of the costlier hosts, unless they take a path that no other does.
MODULE = """
import json
from dataclasses import replace
from pathlib import Path
from pytest_rlconform import add_checks, backend_for
from tests.own.zoo import members

zoo = members({files})
Path("faults.json").write_text(json.dumps({{name: entry[0] for name, entry in zoo.items()}}))
for name, (fault, subject, options) in zoo.items():
    backend = backend_for(subject, name=name, **options)
    if not fault and name.partition(".")[2] not in {everywhere}:
        second = name.startswith("gym_vector") or name == "torchrl.Stateful"
        backend = replace(backend, variants=[backend.variants[second]])
    add_checks(backend, rules=fault[0] if fault else ())
"""
EVERYWHERE = ["Stack", "Hybrid", "VectorStack", "Totals"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(["gym_single", "gym_vector"], id="gymnasium"),
        pytest.param(["sb3", "tianshou", "torchrl"], id="others", marks=pytest.mark.libraries),
    ],
)
def test_zoo(tmp_path, files):
    (tmp_path / "test_a.py").write_text(MODULE.format(files=files, everywhere=EVERYWHERE))
    run = pytest_in(tmp_path, "--rl-report=report.json")
    assert not run.where(outcome="error") and not run.where(outcome="blocked"), run.output
    faults = json.loads((tmp_path / "faults.json").read_text())
    assert {name.partition(".")[0] for name in faults} == set(files)
    for name, fault in faults.items():
        red = [r for r in run.red() if r["subject"] == name and not r.get("waived")]
        if fault:
            assert fault in [[r["rule"], r["signature"]] for r in red], name
        else:
            assert not red and run.where(subject=name, outcome="pass"), name


HEAD = """
import gymnasium
from pytest_rlconform import add_checks

class Scales(gymnasium.RewardWrapper):
    def __init__(self, env, factor):
        super().__init__(env)
        self.factor = factor * env.action_space.high[0]

    def reward(self, reward):
        return reward * self.factor

class Refuses(gymnasium.vector.VectorWrapper):
    def __init__(self, env):
        raise ValueError("no autoreset mode will do")

def test_other(): pass
"""
FUNCTION = "lambda env: Scales(env, 2), like=Scales, rules='END-3'"


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        ("Scales", 2, "Scales(env) cannot be called: missing a required argument: 'factor'"),
        (FUNCTION, 1, "actions (discrete). If it needs others, give add_checks observation= or"),
        (f"{FUNCTION}, action='continuous'", 0, "2 passed"),
        (f"{FUNCTION}, action='continous'", 2, "Nearest: continuous"),
        ("Refuses", 4, "nothing was checked of Refuses: the wrapper refuses: no autoreset mode"),
        ("gymnasium.vector.SyncVectorEnv, observation='dict'", 2, "are for a wrapper"),
    ],
)
def test_set_up_that_does_not_fit_is_told(tmp_path, arguments, status, told):
    (tmp_path / "test_a.py").write_text(f"{HEAD}\nadd_checks({arguments})")
    run = pytest_in(tmp_path)
    assert (run.status, told in run.output) == (status, True), run.output
