import pytest

from ..harness import suite

SETTINGS = """
[tool.rlconform]
backend = "tests.mutants.write:IndexesToACopy.backend"
rule = ["WRITE-5"]
strict = true
"""


@pytest.mark.parametrize("text", [SETTINGS, SETTINGS.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_pyproject_holds_lasting_settings(tmp_path, text):
    (tmp_path / "pyproject.toml").write_bytes(text.encode())
    run = suite(tmp_path)
    assert (run.status, {result["subject"] for result in run.results}) == (1, {"IndexesToACopy"})


def test_command_line_wins(tmp_path):
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    run = suite(tmp_path, "--rl-backend=reference")
    assert (run.status, {(r["subject"], r["rule"]) for r in run.results}) == (
        0,
        {("reference", "WRITE-5")},
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('backends = ["torchrl"]', "Nearest: backend"),
        ('strict = "no"', "strict must be true or false"),
        ("rule = [3]", "rule must be an id or a list of ids"),
        ('start-method = "spwan"', "Nearest: spawn"),
    ],
)
def test_bad_setting_is_named(tmp_path, line, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.rlconform]\n{line}\n")
    run = suite(tmp_path)
    assert (run.status, message in run.output) == (pytest.ExitCode.USAGE_ERROR, True), run.output
