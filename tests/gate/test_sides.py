"""`compare` and `bisect`, on a project of our own in an index that gives no dates."""

import os
import subprocess
import sys
import venv
import zipfile

import pytest
import yaml
from packaging.version import Version

from pytest_rlconform.commands.bisect import search
from pytest_rlconform.sides.overlay import Unusable

from ..backends.releases import overlay
from ..harness import ROOT, command, environment

SOURCE = """
import gymnasium as gym
{imports}

class Walk(gym.Env):
    observation_space, action_space = gym.spaces.Discrete({size}), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return 0, {{}}

    def step(self, action):
        self.place += 1
        return self.place, {reward}, self.place == 5, False, {{}}
"""
RELEASES = {
    "1.0": {"size": 5},
    "1.1": {"size": 5},
    "1.2": {"imports": "import gone"},
    "1.3": {"size": 5},
    "2.0": {},
    "2.1": {"reward": "float(self.place == 3)"},
}


def source(imports="", size=6, reward="0.0"):
    return SOURCE.format(imports=imports, size=size, reward=reward)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root = tmp_path_factory.mktemp("index")
    (folder := root / "walk").mkdir()
    for version, fields in RELEASES.items():
        with zipfile.ZipFile(folder / f"walk-{version}-py3-none-any.whl", "w") as wheel:
            info = f"walk-{version}.dist-info"
            wheel.writestr("walk.py", source(**fields))
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: walk\nVersion: {version}\n"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")
    links = (f'<a href="{wheel.name}">{wheel.name}</a>' for wheel in folder.iterdir())
    (folder / "index.html").write_text("\n".join(links))
    return root


@pytest.fixture
def ask(index, tmp_path):
    env = environment(UV_DEFAULT_INDEX=index.as_uri(), RLCONFORM_CACHE=str(index / "cache"))

    def ask(verb, *arguments):
        options = ("--env=walk:Walk", "--steps=200", "--rule=ENV-3")
        return command(tmp_path, verb, *options, *arguments, env=env)

    return ask


def test_compare_tells_regressions_fixes_and_changed_trajectories(ask, tmp_path):
    (tmp_path / "walk.py").write_text("raise SystemExit('the working folder hid the release')")
    worse = ask("compare", "--old=walk==2.0", "--new=walk == 1.0", "--report=report.json")
    assert (worse.status, "REGRESSION ENV-3 on walk:Walk" in worse.output) == (1, True), (
        worse.output
    )
    assert worse.report["other_runs"][0]["label"] == "walk==2.0"
    better = ask("compare", "--old=walk==1.0", "--new=walk==2.0")
    assert (better.status, "1 fix" in better.output, "Installing" in better.output) == (
        0,
        True,
        False,
    )
    changed = ask("compare", "--old=walk==2.0", "--new=walk")
    assert (changed.status, "seed 0, step 3, key reward" in changed.output) == (1, True)
    assert ask("compare", "--old=walk==1.0", "--new=walk==1.0").status == 0


def test_side_can_be_a_checkout_a_wheel_or_the_current_environment(ask, index, tmp_path):
    (tmp_path / "my fork" / "src").mkdir(parents=True)
    (tmp_path / "my fork" / "src" / "walk.py").write_text(source(size=5))
    (tmp_path / "walk.py").write_text(source())
    assert "1 regression" in ask("compare", "--new=./my fork").output
    (tmp_path / "empty").mkdir()
    assert "./empty has no walk" in ask("compare", "--old=./my fork", "--new=./empty").output
    assert "1 regression" in ask("compare", f"--new={index}/walk/walk-1.1-py3-none-any.whl").output


@pytest.mark.parametrize(
    ("side", "message"),
    [
        ("walk==1.2", "No module named 'gone'"),
        ("walk==9", "walk==9 cannot be installed"),
        ("./nowhere", "there is no file or folder"),
        ("0.7.2", "is not a pin"),
        ("--upgrade", "is not a pin"),
    ],
)
def test_side_that_cannot_be_used_is_bad_usage(ask, side, message):
    run = ask("compare", "--old=walk==2.0", f"--new={side}")
    assert (run.status, message in run.output) == (4, True), run.output


def test_bisect_steps_over_a_release_that_does_not_import(ask):
    run = ask("bisect", "--old=walk==1.0", "--new=walk==2.1")
    assert run.status == 0 and "walk 1.2: skipped" in run.output, run.output
    assert run.output.endswith("ENV-3 first changes from fail to pass in walk 2.0.\n")
    assert ask("bisect", "--old=walk==1.0", "--new=walk==1.3").status == 1


@pytest.mark.parametrize("change", range(1, 7))
@pytest.mark.parametrize("broken", [(), (3,), (2, 3, 4), (1, 5)])
def test_search_brackets_the_change(change, broken):
    def is_like_old(version):
        if version.major in broken:
            raise Unusable
        return version.major < change

    before, skipped, after = search([Version(str(n)) for n in range(7)], is_like_old)
    assert before.major < change <= after.major
    assert {version.major for version in skipped} <= set(broken)


def test_git_bisect_run_finds_the_commit(tmp_path):
    def git(*arguments):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        done = subprocess.run(
            ["git", *who, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=environment(),
        )
        return done.stdout + done.stderr

    git("init")
    history = [{}, {}, {"imports": "import gone"}, {}, {"size": 5}, {"size": 5}]
    for number, fields in enumerate(history):
        (tmp_path / "walk.py").write_text(source(**fields) + "#" * number)
        git("add", "walk.py")
        git("commit", "-m", f"change {number}")
    step = [sys.executable, "-m", "pytest_rlconform", "bisect", "--checkout", "--env=walk:Walk"]
    git("bisect", "start", "HEAD", "HEAD~5")
    assert "exit code 128" in git("bisect", "run", *step, "--rule=ENV-99")
    found = git("bisect", "run", *step, "--rule=ENV-3", "--steps=100")
    assert "change 4" in found.partition("is the first bad commit")[2], found


@pytest.mark.releases
def test_other_interpreter_is_used_and_left_as_it_was(tmp_path):
    venv.create(tmp_path / "other")
    before = sorted((tmp_path / "other").rglob("*"))
    env = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    options = ("--backend=reference", "--rule=WRITE-7", "--new=./other")
    run = command(tmp_path, "compare", *options, env=env | {"RLCONFORM_CACHE": str(tmp_path / "c")})
    assert (run.status, "no change" in run.output) == (0, True), run.output
    assert sorted((tmp_path / "other").rglob("*")) == before


@pytest.mark.libraries
@pytest.mark.releases
def test_torchrl_regression_and_its_script(tmp_path):
    options = ("--backend=torchrl", "--rule=STEP-3", "--old=torchrl==0.8.1", "--new=torchrl==0.7.2")
    env = environment(RLCONFORM_CACHE=str(tmp_path / "cache"))
    run = command(tmp_path, "compare", *options, "--report=report.json", env=env)
    assert (run.status, "REGRESSION STEP-3" in run.output) == (1, True), run.output
    assert run.report["versions"]["tensordict"] == "0.7.2"
    assert not list(tmp_path.glob("cache/*/torch"))
    (tmp_path / "report.json").rename(tmp_path / "kept.json")
    script = command(tmp_path, "script", "kept.json", "STEP-3", "parallel-buffers/rollout").output
    (tmp_path / "bug.py").write_text(script)
    for release, status in (("torchrl-0.7.2", 1), ("torchrl-0.8.1", 0)):
        shown = subprocess.run(
            [sys.executable, "bug.py"], cwd=tmp_path, env=environment(overlay(release))
        )
        assert shown.returncode == status


@pytest.mark.parametrize(
    ("recipe", "variables", "record"),
    [
        (
            "library",
            {"BACKEND": "tests.gate.library:BACKEND"},
            "pytest -p rlconform --rl-backend $BACKEND --rl-{}",
        ),
        ("env", {"TARGET": "walk:Walk"}, "rlconform certify $TARGET --{}"),
        ("upgrade", {"PROJECT": "walk", "SUBJECT": "--env=walk:Walk", "BASE": "HEAD"}, ""),
    ],
)
def test_ci_recipe_is_green_until_something_gets_worse(index, tmp_path, recipe, variables, record):
    (job,) = yaml.safe_load((ROOT / "examples" / "ci" / f"{recipe}.yml").read_text())[
        "jobs"
    ].values()
    steps = {step.get("name"): step.get("run") for step in job["steps"]}
    assert variables.keys() == job["env"].keys()
    places = {"UV_DEFAULT_INDEX": index.as_uri(), "RLCONFORM_CACHE": str(index / "cache")}
    places |= {"GITHUB_STEP_SUMMARY": "summary", "PYTHONDONTWRITEBYTECODE": "1"}
    places["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]

    def shell(script, **more):
        env = environment(**variables, **places, **more)
        return subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env).returncode

    (tmp_path / "pyproject.toml").write_text(
        '[tool.rlconform]\nsteps = 200\nrule = "STEP-1"'
        if recipe == "library"
        else "[tool.rlconform]\nsteps = 200"
    )
    (tmp_path / "walk.py").write_text(source())
    (tmp_path / "requirements.txt").write_text("numpy\nwalk==2.0  # pinned\n")
    shell("git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a")
    flags = (
        "baseline=rlconform-baseline.json --" + "rl-" * (recipe == "library") + "update-baseline"
    )
    assert shell(record.format(flags)) == shell(steps["Check"]) == 0
    (tmp_path / "walk.py").write_text(source(size=5))
    assert (shell(steps["Check"], RELEASE="swaps"), shell(steps["Summarise"])) == (1, 0)
    assert "regression" in (tmp_path / "summary").read_text()
