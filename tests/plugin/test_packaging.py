import os
import subprocess
import sys
import venv

import pytest

from pytest_rlconform.catalogue import bundled_rules

from ..harness import ROOT, suite

pytestmark = pytest.mark.releases


def test_wheel_passes_every_check_in_a_fresh_venv_without_torch(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT], check=True)
    venv.create(tmp_path / "venv", with_pip=True)
    python = tmp_path / "venv" / "bin" / "python"
    subprocess.run(
        [python, "-m", "pip", "install", "-q", *(tmp_path / "dist").glob("*.whl")], check=True
    )
    (tmp_path / "empty").mkdir()
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYT")}

    run = suite(tmp_path / "empty", python=python, env=clean)
    assert run.status == 0, run.output
    assert {result["outcome"] for result in run.results} == {"pass"}
    assert len(run.verdicts()) == len(run.results), "a rule, subject and variant name one result"
    assert {result["rule"] for result in run.results} == {
        r.id for r in bundled_rules() if r.family != "ENV"
    } - {"COLL-9"}
    assert "Installed backends: gymnasium." in run.output

    script = python.with_name("rlconform")
    assert (
        subprocess.run([script, "certify", "CartPole-v1"], cwd=tmp_path, env=clean).returncode == 0
    )

    run = suite(tmp_path / "empty", "--rl-backend=torchrl", python=python, env=clean)
    assert (run.status, "pip install torchrl" in run.output) == (pytest.ExitCode.USAGE_ERROR, True)
