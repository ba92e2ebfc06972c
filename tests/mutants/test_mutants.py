import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from pytest_rlconform import Backend
from pytest_rlconform.catalogue import bundled_rules

from ..backends.faults import FAULTS
from ..harness import suite
from . import MUTANTS

MODULES = [
    import_module(f"{__package__}.{found.name}")
    for found in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not found.name.startswith("test_")
]


@pytest.fixture(scope="module")
def run(request, tmp_path_factory):
    """One run of all the mutants that were selected."""
    chosen = [getattr(item, "callspec", None) for item in request.session.items]
    mutants = [case.params["mutant"] for case in chosen if case and "mutant" in case.params]
    backends = [f"--rl-backend={mutant.target}" for mutant in mutants or MUTANTS]
    return suite(tmp_path_factory.mktemp("mutants"), *backends)


@pytest.mark.parametrize("mutant", MUTANTS, ids=lambda mutant: f"{mutant.rule}-{mutant.name}")
def test_mutant_fails_its_rule_with_its_signature(run, mutant):
    level = {rule.id: rule.level for rule in bundled_rules()}[mutant.rule]
    results = run.where(subject=mutant.name)
    seen = {(result["rule"], result["outcome"], result["signature"]) for result in results}
    assert (mutant.rule, "fail" if level == "must" else "warn", mutant.signature) in seen


def test_no_mutant_makes_the_suite_blame_itself(run):
    assert run.where(outcome="error") == []


def test_every_rule_has_a_mutant():
    covered = {mutant.rule for mutant in MUTANTS}
    # The reference has no devices, so that rule's mutant sits beneath the TorchRL adapter.
    assert {rule.id for rule in bundled_rules() if rule.family != "ENV"} - covered == {"COLL-9"}
    assert "COLL-9" in {fault.rule for fault in FAULTS.values()}


def test_legal_alternatives_pass(tmp_path):
    backends = {
        f"{module.__name__}:{name}": value
        for module in MODULES
        for name, value in vars(module).items()
        if "legal" in module.__name__ and isinstance(value, Backend)
    }
    # The reference's own rollout loop is written for resets by the caller.
    run = suite(tmp_path, *(f"--rl-backend={name}" for name in backends), "-k", "not rollout")
    assert run.red() == []
    assert {result["subject"] for result in run.where(outcome="pass")} == {
        b.name for b in backends.values()
    }
