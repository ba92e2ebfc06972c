"""Users' own rules, classes and backends."""

import pytest

from ..harness import environment, pytest_in, suite
from .test_host import write

REPORT = "--rl-report=report.json"
OWN_RULES = '''
    import os
    import time

    import pytest
    from pytest_rlconform import Trait, probe, rule

    @rule("MY-1")
    @pytest.mark.rl_needs(Trait.PROCESSES)
    def test_resets(rl_vector_env):
        """A reset gives a row for each sub-env."""
        assert rl_vector_env.reset().size == int(os.environ.get("ROWS", 2))

    @rule("MY-1")
    @pytest.mark.rl_needs(Trait.PROCESSES)
    def test_resets_twice(rl_vector_env):
        assert rl_vector_env.reset().size == rl_vector_env.reset().size

    @rule("ODD-1", level="should")
    def test_taste(rl_container):
        """Stacks are tasteful."""
        assert not "tasteful", "it is not"

    @rule("ODD-2")
    def test_typo(rl_container):
        """Has a mistake of its own."""
        rl_contianer.stack([])

    @rule("ODD-3")
    def test_hangs(rl_container):
        """Never returns."""
        time.sleep(999)
'''


def test_own_rules_are_isolated_and_reported(tmp_path):
    write(tmp_path, {"test_a.py": OWN_RULES})
    run = pytest_in(tmp_path, REPORT, "--rl-hang-seconds=1", "-k", "not shared")
    assert {key[::2]: verdict for key, verdict in run.verdicts().items()} == {
        ("MY-1", "pipe/resets"): ("pass", ""),
        ("MY-1", "pipe/resets_twice"): ("pass", ""),
        ("ODD-1", "lazy-stack/taste"): ("warn", "assertion"),
        ("ODD-2", "lazy-stack/typo"): ("error", "suite:NameError"),
        ("ODD-3", "lazy-stack/hangs"): ("fail", "hang"),
    }
    assert "Stacks are tasteful." in run.output


def test_own_rules_are_chosen_by_name_and_held_by_a_baseline(tmp_path):
    write(tmp_path, {"test_a.py": OWN_RULES})
    gate = (REPORT, "--rl-rule=my", "--rl-baseline=base.json", "-k", "pipe")
    assert pytest_in(tmp_path, *gate, "--rl-update-baseline").status == 0
    run = pytest_in(tmp_path, *gate, env=environment(ROWS="5"))
    assert [(c["kind"], c["variant"]) for c in run.report["changes"]] == [
        ("regressed", "pipe/resets")
    ]
    assert (run.status, "assert 2 == 5" in run.output) == (1, True)
    both = suite(tmp_path, "test_a.py", "--rl-rule=MY-1,STEP-6", "-k", "pipe")
    assert {result["rule"] for result in both.results} == {"MY-1", "STEP-6"}
    misspelt = pytest_in(tmp_path, "--rl-rule=MY-2")
    assert (misspelt.status, "Nearest: MY-1" in misspelt.output) == (4, True)


def test_two_checks_with_one_name_are_refused(tmp_path):
    write(tmp_path, {"test_a.py": OWN_RULES, "test_b.py": OWN_RULES})
    run = pytest_in(tmp_path)
    assert (run.status, "one name in the report" in run.output) == (4, True)


OWN_CLASSES = """
    from pytest_rlconform import add_checks
    from rlconform_reference import VectorEnv

    class Sound(VectorEnv):
        pass

    class Swaps(VectorEnv):
        def dispatch(self, action, envs, state):
            super().dispatch(action[::-1], envs, state)

    add_checks(Sound, rules="STEP-6")
    add_checks(Swaps, rules=["STEP-6", "COLL-1"])
    add_checks(lambda *given, **named: Sound(*given, **named), like=VectorEnv, rules="STEP-6")
"""


@pytest.mark.parametrize("arguments", [[], ["-n", "2"], ["--rl-start-method=spawn"]])
def test_one_line_checks_a_subclass(tmp_path, arguments):
    write(tmp_path, {"test_a.py": OWN_CLASSES})
    run = pytest_in(tmp_path, REPORT, "-k", "local", *arguments)
    assert {key[:2]: outcome for key, (outcome, _) in run.verdicts().items()} == {
        ("STEP-6", "Sound"): "pass",
        ("STEP-6", "lambda"): "pass",
        ("STEP-6", "Swaps"): "fail",
        ("COLL-1", "Swaps"): "fail",
    }, run.output
    assert [entry["subject"] for entry in run.report["backends"]] == ["Sound", "Swaps", "lambda"]


def test_added_check_reruns_and_a_class_is_a_backend(tmp_path):
    write(tmp_path, {"test_a.py": OWN_CLASSES})
    plain = pytest_in(tmp_path, "-k", "Swaps and local and step")
    (rerun,) = {
        line.split(maxsplit=2)[2]
        for line in plain.output.splitlines()
        if " rerun " in line and "::step::" in line
    }
    assert "1 failed in" in pytest_in(tmp_path, rerun.strip("'")).output
    run = suite(tmp_path, "--rl-backend=test_a:Swaps", "--rl-rule=STEP-6,WRITE-1", "-k", "local")
    assert {key[:2] for key in run.verdicts()} == {("STEP-6", "Swaps")}
    assert set(run.verdicts().values()) == {("fail", "diverged:observation")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def test_it(): add_checks(RingBuffer)", "at the top level"),
        ("add_checks(RingBuffer(3))", "not an instance"),
        ("add_checks(lambda: 0)", "also give like="),
        ("add_checks(dict)", "derives from no class"),
        ("add_checks(InFlightError)", "builds none of the bases"),
        ("add_checks(RingBuffer, rules='ASYNC-8')", "no check fits"),
        ("add_checks(RingBuffer, rules='RIGN')", "Nearest: RING"),
        ("add_checks(RingBuffer); add_checks(RingBuffer)", "give another name="),
    ],
)
def test_line_that_would_check_nothing_is_an_error(tmp_path, line, cause):
    imports = "from pytest_rlconform import add_checks\nfrom rlconform_reference import *\n"
    (tmp_path / "test_a.py").write_text(imports + line)
    run = pytest_in(tmp_path)
    assert (run.status != 0, cause in run.output) == (True, True), run.output


INCOMPLETE = """
    from pytest_rlconform import Backend, Role, Rows, Variant, flatten

    class OnlyResets:
        def __init__(self, probes):
            self.envs = [probe() for probe in probes]

        def reset(self, envs=None):
            return Rows.of([flatten(env.reset()[0], "observation") for env in self.envs])

    BACKEND = Backend("theirs", [Variant("loop", Role.VECTOR_ENV, OnlyResets, size=2)])
"""


def test_entry_point_and_an_incomplete_adapter(tmp_path):
    files = {
        "theirs.py": INCOMPLETE,
        "theirs-1.0.dist-info/METADATA": "Name: theirs\nVersion: 1.0\n",
        "theirs-1.0.dist-info/entry_points.txt": "[rlconform.backends]\ntheirs = theirs:BACKEND\n",
    }
    write(tmp_path, files)
    options = ("--rl-backend=theirs", "--rl-rule=STEP-1", "--rl-report=report.md", "-k", "box")
    run = suite(tmp_path, *options, env=environment(tmp_path))
    (result,) = run.results
    assert (run.status, result["outcome"], result["signature"]) == (1, "error", "adapter:step")
    assert "OnlyResets lacks step(self, action" in result["message"]
    (entry,) = run.report["backends"]
    assert {"buffer", "collector"} < set(entry["missing_roles"]) and "vector_env" not in entry[
        "missing_roles"
    ]
    assert "no role async_env, collector" in run.output
    assert "has no role" in (tmp_path / "report.md").read_text()


def test_thorough_baseline_holds_a_default_run(tmp_path):
    gate = ("--rl-rule=STEP-1", "--rl-baseline=base.json")
    thorough = suite(tmp_path, *gate, "--rl-thorough", "--rl-update-baseline")
    recorded = (tmp_path / "base.json").read_text()
    default = suite(tmp_path, *gate)
    assert default.status == 0 and default.verdicts().keys() < thorough.verdicts().keys()
    suite(tmp_path, *gate, "--rl-update-baseline")
    assert (tmp_path / "base.json").read_text() == recorded
