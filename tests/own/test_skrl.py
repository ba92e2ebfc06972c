"""The example of a third-party backend."""

import ast
import subprocess
import sys

import pytest

import pytest_rlconform
from pytest_rlconform import roles
from pytest_rlconform.files import parse_toml

from ..harness import ROOT, environment, suite

EXAMPLE = ROOT / "examples" / "rlconform-skrl"
# skrl's two findings, put right.
MENDED = """
import torch
from pytest_rlconform import add_checks
from skrl.memories.torch import RandomMemory

class Mended(RandomMemory):
    def add_samples(self, **tensors):
        for rows in zip(*(tensor.split(self.num_envs) for tensor in tensors.values())):
            super().add_samples(**dict(zip(tensors, rows)))

    def save(self, directory):
        super().save(directory)
        torch.save((self.filled, self.memory_index), f"{directory}/place")

    def load(self, path):
        self.filled, self.memory_index = torch.load(path.partition("memories")[0] + "place")
        for name, tensor in torch.load(path).items():
            self.set_tensor_by_name(name, tensor)

add_checks(Mended, backend="skrl")
"""


def test_example_is_short_and_uses_only_the_public_api():
    public = {"pytest_rlconform": pytest_rlconform.__all__, roles.__name__: roles.__all__}
    for file in (EXAMPLE / "rlconform_skrl").glob("*.py"):
        assert len(file.read_text().splitlines()) <= 100
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom) and "rlconform" in ast.unparse(node):
                assert {alias.name for alias in node.names} <= set(public[node.module])


@pytest.mark.libraries
def test_skrl_is_red_for_its_findings_alone(tmp_path):
    points = parse_toml((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    (installed := tmp_path / "example-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: example\nVersion: 1\n")
    ((group, entries),) = points.items()
    (installed / "entry_points.txt").write_text(f"[{group}]\nskrl = {entries['skrl']}\n")
    (tmp_path / "test_a.py").write_text(MENDED)
    run = suite(tmp_path, "--rl-backend=skrl", "test_a.py", env=environment(tmp_path, EXAMPLE))
    red = {(r["subject"], r["variant"].partition("/")[0]) for r in run.red()}
    assert red == {("skrl", "memory-bulk"), ("skrl", "memory-3env")}, run.output
    for result in run.red():
        assert run.verdicts()[result["rule"], "Mended", result["variant"]] == ("pass", "")
    passed = {r["variant"].partition("/")[0] for r in run.where(subject="skrl", outcome="pass")}
    assert passed >= {"single", "vector", "memory-1env", "memory-3env"}


@pytest.mark.libraries
@pytest.mark.parametrize("script", sorted(EXAMPLE.glob("findings/*.py")), ids=lambda s: s.stem)
def test_finding_shows_with_skrl_alone(script):
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert "AssertionError: after " in done.stderr
