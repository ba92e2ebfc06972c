import importlib.util
import json
import sys
import threading

import gymnasium as gym
import numpy as np
import pytest

from pytest_rlconform import UsageError, Waiver, certify

from . import troubled
from .zoo.gym_odd import KiteOutdoors
from .zoo.gym_state import BalloonHashedStream, BalloonWildWeather

CONTRACT = {"rules": ["ENV-3", "ENV-8"], "steps": 500}


def outcomes(certificate):
    return {result.rule: result.outcome for result in certificate.results}


def test_certificate_says_what_was_covered_and_repeats():
    first, second = (certify("FrozenLake-v1", steps=1000) for _ in range(2))
    assert first.ok and first.coverage == second.coverage
    assert first.coverage["steps"] == 1000 and first.coverage["terminations"] > 0
    assert outcomes(first)["ENV-11"] == "pass"
    assert "no violation in 1,000 steps" in str(first) and "correct" not in str(first)


def test_finding_is_shrunk_and_names_the_authors_line():
    (finding,) = certify(troubled.Raises, **CONTRACT).findings
    assert (finding.actions, finding.step) == (["2"] * 6, 6)
    assert "troubled.py" in finding.source and "raise KeyError" in finding.source


def test_hang_is_a_finding_with_its_line_and_step():
    certificate = certify(troubled.Sleeps, hang_seconds=0.5, steps=1000)
    (finding,) = certificate.findings
    assert (finding.rule, finding.signature) == ("ENV-9", "hang")
    assert "time.sleep" in finding.source and finding.step >= 6
    assert outcomes(certificate)["ENV-10"] == "blocked"


def test_hang_in_a_worker_is_blamed_on_the_env():
    certificate = certify(troubled.HangsInAWorker, hang_seconds=0.5, steps=300, rules=["ENV-23"])
    assert {f.signature for f in certificate.findings} == {"env:async-shared", "env:async-pipes"}


def test_difference_in_a_named_backend_fails():
    settings = {"steps": 300, "rules": ["ENV-23"]}
    assert certify(troubled.DiffersInAWorker, **settings)
    assert not certify(troubled.DiffersInAWorker, backends=["gymnasium"], **settings)


def test_library_is_blamed_for_its_own_fault(monkeypatch):
    step = gym.vector.SyncVectorEnv.step
    monkeypatch.setattr(gym.vector.SyncVectorEnv, "step", lambda env, a: step(env, a[::-1]))
    (finding,) = certify(troubled.Arm, steps=300, rules=["ENV-23"]).findings
    assert finding.signature == "library:sync"


@pytest.mark.libraries
@pytest.mark.parametrize(("backend", "routes"), [("torchrl", 5), ("tianshou", 4)])
@pytest.mark.parametrize("env", [troubled.Arm, "CartPole-v1"])
def test_gymnasium_env_replays_through_another_library(backend, routes, env):
    importlib.import_module(f"pytest_rlconform.envs.routes.{backend}_route")  # once, not each time
    certificate = certify(env, steps=4000, rules=["ENV-23"], backends=[backend])
    assert certificate.ok, certificate
    assert sum(route.startswith(backend) for route in certificate.coverage["routes"]) == routes


def test_failed_seeding_blocks_what_relies_on_replay():
    seen = outcomes(certify(BalloonWildWeather, steps=3000))
    assert [rule for rule, outcome in seen.items() if outcome == "fail"] == ["ENV-10"]
    assert {seen[f"ENV-{number}"] for number in (11, 12, 13, 14, 15, 21, 23)} == {"blocked"}


def test_declared_nondeterminism_is_honoured():
    assert outcomes(certify(KiteOutdoors, steps=300))["ENV-10"] == "unsupported"


def test_no_ended_episode_is_blocked():
    seen = certify(troubled.Ladder, arguments={"length": 99}, steps=90).results
    assert {r.rule for r in seen if "no episode ended" in r.message} == {"ENV-6", "ENV-14"}


@pytest.mark.parametrize(
    ("settings", "ok"),
    [
        ({}, False),
        ({"tolerance": 1e-4}, False),
        ({"tolerance": 0.02}, True),
        ({"ignore": ["observation.angle"]}, False),
        ({"ignore": ["observation.sensor"]}, True),
        ({"ignore": "sensor"}, True),
    ],
)
def test_tolerance_and_ignored_keys(settings, ok):
    rules = ["ENV-10", "ENV-12", "ENV-15", "ENV-23"]
    noisy = certify(troubled.Arm, arguments={"jitter": 0.01}, steps=500, rules=rules, **settings)
    assert (noisy.ok, bool(noisy.findings)) == (ok, not ok), noisy


def test_waiver_shows_and_is_flagged_when_stale():
    waivers = [Waiver("ENV-8", "a known crash"), Waiver("ENV-3", "long gone")]
    certificate = certify(troubled.Raises, waivers=waivers, **CONTRACT)
    assert certificate.ok and certificate.stale_waivers == waivers[1:]
    assert "a known crash" in str(certificate) and "matches no finding" in str(certificate)
    assert not certify(troubled.Raises, waivers=waivers, strict=True, **CONTRACT)
    assert not certify(troubled.Raises, waivers=[Waiver("ENV-8", "x", "raises:Other")], **CONTRACT)


def test_authors_policy_and_actions_reach_what_chance_does_not(tmp_path):
    assert certify(troubled.Vault, **CONTRACT)
    (tmp_path / "a.json").write_text(json.dumps([{"seed": 3, "actions": troubled.Vault.code}]))
    np.save(tmp_path / "a.npy", troubled.Vault.code)
    for given in ({"policy": troubled.safecracker}, *({"actions": f} for f in tmp_path.iterdir())):
        (finding,) = certify(troubled.Vault, **given, **CONTRACT).findings
        assert finding.actions == list(map(str, troubled.Vault.code))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actions": [1, 12]}, "recorded action 2 of seed 0, 12, is not legal"),
        ({"actions": [{"actions": [1], "sed": 1}]}, "episode 1 is not like"),
        ({"policy": lambda observation: 1 / 0}, "(?s)the policy raised.*ZeroDivisionError"),
        ({"steps": 0}, "steps must be a positive number"),
        ({"size": 3}, "the env's own go in arguments"),
        ({"backends": ["torchlr"]}, "Nearest: torchrl"),
    ],
)
def test_bad_setting_is_named(settings, message):
    with pytest.raises(UsageError, match=message):
        certify(troubled.Vault, **settings)


def test_hardware_is_built_once_and_spared_extremes(tmp_path):
    diary = tmp_path / "diary"
    safe = {"single_instance": True, "gentle": True}
    assert certify(troubled.Arm, arguments={"diary": diary}, steps=400, **safe)
    built, *actions = diary.read_text().splitlines()
    assert built.startswith("built") and max(abs(float(action)) for action in actions) <= 0.5
    certify(troubled.Arm, arguments={"diary": diary}, **CONTRACT)
    assert {"-1.0", "0.0", "1.0"} <= set(diary.read_text().splitlines())


def test_time_cap_shows_when_it_is_hit():
    certificate = certify(troubled.Slow, max_seconds=1, rules=["ENV-3"])
    assert certificate.coverage["capped"] == ["exploring"] and "time cap" in str(certificate)
    assert 0 < certificate.coverage["steps"] < 100


def test_env_that_is_built_already_is_a_single_instance():
    env = troubled.Arm()
    for target in (env, lambda: env):
        certificate = certify(target, steps=300)
        assert certificate.ok and certificate.coverage["single_instance"]


def test_factory_that_cannot_travel_blocks_only_what_needs_that():
    lock = threading.Lock()
    seen = outcomes(certify(lambda: lock and troubled.Ladder(), steps=300))
    assert {rule for rule, outcome in seen.items() if outcome == "blocked"} == {"ENV-11", "ENV-23"}


@pytest.mark.parametrize("start_method", [None, "spawn"])
def test_module_loaded_by_its_path_reaches_other_processes(tmp_path, monkeypatch, start_method):
    (tmp_path / "mine.py").write_text(
        f"from {BalloonHashedStream.__module__} import BalloonHashedStream\n"
        "class Mine(BalloonHashedStream): pass\n"
    )
    spec = importlib.util.spec_from_file_location("by_path.mine", tmp_path / "mine.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, module)
    spec.loader.exec_module(module)
    seen = certify(lambda: module.Mine(), steps=3000, rules=["ENV-11"], start_method=start_method)
    assert [finding.signature for finding in seen.findings] == ["process-dependent"], seen


@pytest.mark.parametrize(
    ("used", "not_masks", "crashes"), [(0, [], True), (2, [], False), (2, ["mask"], True)]
)
def test_key_that_only_looks_like_a_mask(used, not_masks, crashes):
    seen = certify(troubled.Padded, arguments={"used": used}, not_masks=not_masks, **CONTRACT)
    assert (seen.coverage["steps"], not seen.ok) == (500, crashes)


def test_env_that_allows_no_step_does_not_pass():
    certificate = certify(troubled.ForbidsEverything)
    assert [(f.outcome, f.signature) for f in certificate.findings] == [("fail", "no-legal-action")]


@pytest.mark.libraries
def test_env_that_starts_cuda_on_import_gets_spawned_workers(tmp_path):
    (tmp_path / "hot.py").write_text(
        "import multiprocessing, os, gymnasium, torch\n"
        "assert os.environ['PYTORCH_NVML_BASED_CUDA_CHECK'] == '1'\n"
        "torch.cuda.is_initialized = lambda: True\n"
        "def make():\n"
        "    assert multiprocessing.get_start_method() == 'spawn'\n"
        "    return gymnasium.make('CartPole-v1')\n"
    )
    assert certify(f"{tmp_path / 'hot.py'}:make", **CONTRACT).ok
