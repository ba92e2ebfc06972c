"""Inside other people's repositories, and beside their tests."""

import subprocess
import sys
import textwrap

import pytest

from ..harness import environment, pytest_in, suite

STRICT_HOST = """
    [tool.pytest.ini_options]
    testpaths = ["checks"]
    python_functions = ["it_*"]
    filterwarnings = ["error"]
    addopts = "--strict-markers --strict-config {addopts}"
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def make_host(folder, addopts=""):
    write(
        folder,
        {
            "pyproject.toml": STRICT_HOST.format(addopts=addopts),
            "conftest.py": """
                import hypothesis, pytest
                hypothesis.settings.register_profile("host", max_examples=1, deadline=0.001)
                hypothesis.settings.load_profile("host")

                @pytest.fixture(autouse=True)
                def host_fixture(tmp_path):
                    yield
            """,
            "noisy.py": """
                import warnings
                from rlconform_reference import VectorEnv
                from tests.mutants import backend_with
                warnings.warn("on import", DeprecationWarning)

                class Noisy(VectorEnv):
                    def reset(self, envs=None):
                        warnings.warn("on reset", FutureWarning)
                        return super().reset(envs)

                BACKEND = backend_with(Noisy)
            """,
            "checks/test_host.py": "def it_works(): pass",
            "conformance/__init__.py": "raise RuntimeError('the host has a folder of this name')",
        },
    )


@pytest.mark.parametrize("method", ["forkserver", "spawn"])
def test_strict_host(tmp_path, method):
    make_host(tmp_path)
    chosen = (
        "--rl-backend=noisy:BACKEND",
        "--rl-rule=LIFE-6,WRITE-3",
        f"--rl-start-method={method}",
    )
    run = suite(tmp_path, *chosen, "-v")
    passed = {result["rule"] for result in run.where(outcome="pass")}
    assert (run.status, passed) == (0, {"LIFE-6", "WRITE-3"}), run.output
    assert "it_works" not in run.output
    assert "FutureWarning: on reset" in run.output
    assert not (tmp_path / ".hypothesis").exists()


@pytest.mark.parametrize(
    ("addopts", "arguments"), [("-p rlconform", []), ("", ["-p", "rlconform", "checks"])]
)
def test_suite_joins_the_hosts_tests(tmp_path, addopts, arguments):
    make_host(tmp_path, addopts)
    run = pytest_in(tmp_path, *arguments, "--rl-rule=LIFE-6", "-v")
    assert (run.status, "it_works PASSED" in run.output, " 4 passed" in run.output) == (
        0,
        True,
        True,
    )


def test_hosts_own_folder_named_like_ours(tmp_path):
    write(tmp_path, {"rlconform/test_mine.py": "def test_mine(): pass"})
    run = suite(tmp_path, "--rl-rule=LIFE-6", "rlconform/test_mine.py")
    assert (run.status, " 4 passed" in run.output) == (0, True)


def test_hosts_broken_fixture_is_no_verdict_on_the_library(tmp_path):
    conftest = (
        "import pytest\n@pytest.fixture(autouse=True)\ndef broken(): raise OSError('no disk')"
    )
    write(tmp_path, {"conftest.py": conftest})
    run = suite(tmp_path, "--rl-rule=ASYNC-7")
    assert (run.status, [result["outcome"] for result in run.results]) == (1, ["error"])
    assert "no disk" in run.output


def test_from_a_subfolder(tmp_path):
    make_host(tmp_path)
    node = "../rlconform/step::test_partial_step_leaves_the_others[reference/pipe]"
    assert [result["variant"] for result in suite(tmp_path / "checks", node).results] == ["pipe"]


def test_plain_pytest_collects_and_imports_nothing_of_ours(tmp_path):
    write(
        tmp_path,
        {
            "test_plain.py": """
                import sys

                def test_plain():
                    roots = ("pytest_rlconform", "rlconform", "numpy", "psutil", "gym", "torch")
                    loaded = sorted(name for name in sys.modules if name.startswith(roots))
                    assert loaded == [roots[0] + part for part in ("", ".options", ".plugin")]
            """
        },
    )
    run = pytest_in(tmp_path)
    assert (run.status, " 1 passed in " in run.output) == (0, True), run.output


USERS_TESTS = """
    import os
    import pytest
    from pytest_rlconform import assert_same_rows, probe
    from pytest_rlconform.roles import Offers

    @pytest.fixture(scope="module")
    def shared():
        return 1

    def test_before(shared):
        pass

    def test_buffer(rl_buffer, shared):
        rl_buffer.extend(probe.rows(12))
        sample = rl_buffer.sample(5)
        assert_same_rows(rl_buffer.read(sample.index), sample.rows)

    @pytest.mark.rl_needs(Offers.PRIORITIES)
    def test_prioritised(rl_buffer):
        assert rl_buffer.conventions.alpha > 0

    def test_others(rl_vector_env, rl_container, capsys):
        print(rl_vector_env.reset()["observation"].shape[1:])
        assert capsys.readouterr().out == "(4,)\\n"

    def test_collector(rl_collector):
        assert rl_collector.collect().size >= rl_collector.batch_size

    def test_async(rl_async_env):
        assert rl_async_env.reset().shape == (4,)
"""


@pytest.mark.parametrize("arguments", [[], ["--rl-backend=reference"], ["-n", "2"]])
def test_users_test_runs_once_per_variant(tmp_path, arguments):
    write(tmp_path, {"test_a.py": USERS_TESTS, "test_b.py": "def test_after(): pass"})
    run = pytest_in(tmp_path, "-rp", *arguments)
    passed = [line.split("::")[1] for line in run.output.splitlines() if line.startswith("PASSED")]
    assert sorted(name for name in passed if name.startswith("test_buffer")) == [
        "test_buffer[reference/ring-rank1]",
        "test_buffer[reference/ring-rank2]",
    ]
    assert "test_prioritised[reference/prioritised-rank1]" in passed
    assert (run.status, {"test_before", "test_after"} < set(passed)) == (0, True), run.output


@pytest.mark.libraries
def test_users_test_runs_on_the_chosen_backend(tmp_path):
    write(tmp_path, {"test_a.py": USERS_TESTS})
    run = pytest_in(tmp_path, "--rl-backend=tianshou", "-k", "test_buffer", "-rp")
    assert "test_buffer[tianshou/buffer]" in run.output
    assert "test_buffer[tianshou/vector-buffer]" in run.output
    assert (run.status, " 2 passed" in run.output) == (0, True)


def test_users_test_fails_and_crashes_as_a_test(tmp_path):
    tests = """
        import os

        def test_wrong(rl_container):
            assert [1, 2] == [1, 3]

        def test_dies(rl_container):
            os._exit(3)

        def test_fine(rl_container):
            pass
    """
    write(tmp_path, {"test_a.py": tests})
    output = pytest_in(tmp_path).output
    assert "At index 1 diff: 2 != 3" in output
    assert "exited with status 3" in output
    assert "2 failed, 1 passed" in output


def test_from_python_after_importing_the_package(tmp_path):
    make_host(tmp_path)
    script = "import pytest, pytest_rlconform\nfrom pytest_rlconform import probe\n"
    script += "raise SystemExit(pytest.main(['-p', 'rlconform', '--rl-rule=STEP-7']))"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, " 3 passed" in done.stdout) == (0, True), done.stdout + done.stderr
