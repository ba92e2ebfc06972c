"""The guides' code, as written."""

from ..harness import ROOT, pytest_in, suite


def test_guide_to_backends_works_as_written(tmp_path):
    guide = (ROOT / "docs" / "extending.md").read_text()
    for block in guide.split("```python\n# ")[1:]:
        name, _, code = block.partition("```")[0].partition("\n")
        (tmp_path / name).write_text(code)
    run = suite(tmp_path, "--rl-backend=my_backend:BACKEND", "test_my_buffer.py")
    assert run.status == 0, run.output
    assert {result["rule"] for result in run.where(outcome="pass")} >= {
        "STEP-1",
        "STEP-2",
        "NEST-4",
    }
    assert pytest_in(tmp_path, "test_my_buffer.py").status == 0
