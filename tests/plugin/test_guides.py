"""The guides' code, as written."""

from ..harness import ROOT, pytest_in, suite


def write_blocks(folder, page):
    """Each Python block of a guide starts with the name of its file."""
    for block in (ROOT / "docs" / page).read_text().split("```python\n")[1:]:
        heading, _, code = block.partition("```")[0].partition("\n")
        assert heading.startswith("# ") and heading.endswith(".py")
        (folder / heading.removeprefix("# ")).write_text(code)


def test_guide_to_classes_and_rules_works_as_written(tmp_path):
    write_blocks(tmp_path, "extending.md")
    run = pytest_in(tmp_path, "--rl-report=report.json")
    assert run.status == 0, run.output
    passed = {(result["subject"], result["rule"]) for result in run.where(outcome="pass")}
    assert passed >= {("Bonus", "END-2"), ("reference", "MY-1"), ("reference", "MY-2")}


def test_guide_to_backends_works_as_written(tmp_path):
    write_blocks(tmp_path, "extending.md")
    run = suite(tmp_path, "--rl-backend=my_backend:BACKEND")
    assert run.status == 0, run.output
    passed = {result["rule"] for result in run.where(outcome="pass")}
    assert passed >= {"STEP-1", "STEP-2", "NEST-4"}


def test_guide_to_loops_works_as_written(tmp_path):
    write_blocks(tmp_path, "loops.md")
    assert "1 passed" in pytest_in(tmp_path).output
    loop = tmp_path / "test_my_loop.py"
    mistake = loop.read_text().replace(
        "next_obs, terminated, truncated\n", "next_obs, terminated or truncated, truncated\n"
    )
    loop.write_text(mistake)
    shown = (ROOT / "docs" / "loops.md").read_text().split("```\n")[2]
    output = pytest_in(tmp_path).output
    assert all(line.strip() in output for line in shown.splitlines()), output
