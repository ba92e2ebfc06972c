"""Each faulty env is caught under its rule, with a script that shows it; no correct env fails."""

import importlib
import inspect
import subprocess
import sys
from importlib.util import find_spec

import pytest

from pytest_rlconform import certify
from pytest_rlconform.envs.rules import ENV_RULES

from ..harness import environment
from . import troubled

RULES = {
    "signature": "ENV-1",
    "obs_layout": "ENV-2",
    "obs_bounds": "ENV-3",
    "reward_type": "ENV-4",
    "nonfinite": "ENV-5",
    "end_flags": "ENV-6",
    "agents": "ENV-7",
    "raises": "ENV-8",
    "seed": "ENV-10",
    "hash_seed": "ENV-11",
    "unseeded_reset": "ENV-12",
    "global_rng": "ENV-13",
    "state_leak": "ENV-14",
    "shared_state": "ENV-15",
    "rows": "ENV-16",
    "partial_reset": "ENV-17",
    "render": "ENV-18",
    "returned_changes": "ENV-19",
    "argument_changed": "ENV-20",
    "copy": "ENV-21",
}
TROUBLED = [
    (troubled.TakesNoOptions, "ENV-1", "fail", "signature:reset"),
    (troubled.Reach, "ENV-4", "fail", "goal-reward-batch"),
    (troubled.Segfaults, "ENV-9", "fail", "crash"),
    (troubled.SeededByAConstant, "ENV-10", "fail", "constant-seed"),
    (troubled.SeedZeroIsNoSeed, "ENV-10", "fail", "seed-zero"),
    (troubled.SeedsTheGlobalGenerator, "ENV-13", "fail", "shares-global-generator"),
    (troubled.OutgrowsItsStateSpace, "ENV-3", "fail", "above-bound:state"),
    (troubled.KeepsAnOrderInFlight, "ENV-14", "fail", "survives-reset"),
    (troubled.WearsOut, "ENV-14", "fail", "survives-reset"),
    (troubled.UsesUpItsClassesCoins, "ENV-15", "fail", "outlives-instance"),
    (troubled.CountsOnItsClass, "ENV-15", "fail", "outlives-instance"),
    (troubled.SegfaultsWhenRendered, "ENV-18", "warn", "crash"),
    (troubled.SharesItsInfo, "ENV-22", "warn", "shared-object:info"),
    (troubled.DiffersInAWorker, "ENV-23", "warn", "env:async-shared"),
]
# What a correct env may be warned of, and why.
WARNINGS = {"Rudder": "unbounded-action", "KiteTelemetry": "info:"}
NUMPY = ("gym_contract", "gym_odd", "gym_state", "gym_vector", "pz_aec", "pz_parallel")
TORCH = ("torch_batched", "torch_single")


def zoo(*, faulty):
    for name in NUMPY + (TORCH if find_spec("torchrl") else ()):
        module = importlib.import_module(f"{__package__}.zoo.{name}")
        for env in vars(module).values():
            own = inspect.isclass(env) and env.__module__ == module.__name__
            if own and env.__name__[0] != "_" and ("fault" in vars(env)) == faulty:
                marks = [pytest.mark.libraries] * (name in TORCH)
                yield pytest.param(env, id=env.__name__, marks=marks)


def is_torch(env):
    return env.__module__.endswith(TORCH)


def replay(script, folder):
    (folder / "replay.py").write_text(script)
    return subprocess.run(
        [sys.executable, "replay.py"], cwd=folder, env=environment(), capture_output=True, text=True
    )


@pytest.mark.parametrize("env", list(zoo(faulty=True)))
def test_fault_is_caught_under_its_rule(env, tmp_path):
    kind, basis = env.fault
    certificate = certify(env, rules=[RULES[kind]], steps=3000 if is_torch(env) else None)
    assert certificate.findings, certificate
    finding = certificate.findings[0]
    assert finding.outcome == ("fail" if basis == "contract" else "warn"), certificate
    if is_torch(env) and kind not in ("partial_reset", "argument_changed"):
        return  # each script would import torch anew
    assert "rlconform import" not in finding.script
    assert replay(finding.script, tmp_path).returncode == 1, finding.script
    if "Mask" in env.__name__:
        return  # it is mended by forbidding the action, which a script still plays
    mended = replay(finding.script.replace(env.__name__, env.__base__.__name__), tmp_path)
    assert mended.returncode == 0, finding.script + mended.stderr


@pytest.mark.parametrize("env", list(zoo(faulty=False)))
def test_correct_env_raises_no_alarm(env):
    rules = [rule for rule in ENV_RULES if rule != "ENV-11"]  # the slowest has a test of its own
    certificate = certify(env, steps=800 if is_torch(env) else 2500, rules=rules)
    assert certificate.ok, certificate
    for finding in certificate.findings:
        library = finding.signature == "library:serial"  # TorchRL's SerialEnv loses `terminated`
        assert library or finding.signature.startswith(WARNINGS[env.__name__]), certificate


@pytest.mark.parametrize(("env", "rule", "outcome", "signature"), TROUBLED)
def test_rarer_fault_has_its_own_signature(env, rule, outcome, signature, tmp_path):
    certificate = certify(env, steps=2000)
    found = {(f.rule, f.outcome, f.signature): f for f in certificate.findings}
    assert (rule, outcome, signature) in found, certificate
    shown = replay(found[rule, outcome, signature].script, tmp_path)
    assert shown.returncode != 0 and "NameError" not in shown.stderr, shown.stderr


def test_every_rule_has_a_faulty_env():
    kinds = {parameter.values[0].fault[0] for parameter in zoo(faulty=True)}
    assert {RULES[kind] for kind in kinds} | {row[1] for row in TROUBLED} == set(ENV_RULES)
