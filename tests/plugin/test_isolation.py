import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from ..harness import environment, pytest_in, suite

BROKEN = "--rl-backend=tests.plugin.broken:"
STEP_6 = "rlconform/step::test_partial_step_leaves_the_others"
AROUND_STEP_6 = (
    *("--rl-rule=STEP-5,STEP-6,STEP-7", "-k"),
    "STEP-5 or leaves_the_others or (STEP-7 and forkserver)",
)


class Scene:
    def __init__(self, folder):
        self.folder, self.notes_file = folder, folder / "notes"
        self.notes_file.touch()
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.env = environment(NOTES=str(self.notes_file), TMPDIR=str(self.temporary))

    def run(self, *arguments):
        return suite(self.folder, "--rl-hang-seconds=1", *arguments, env=self.env)

    def notes(self, kind):
        lines = (line.split() for line in self.notes_file.read_text().splitlines())
        return [value for name, value in lines if name == kind]

    def leftovers(self):
        assert self.notes("pid") and self.notes("shm")
        return [
            *(pid for pid in self.notes("pid") if psutil.pid_exists(int(pid))),
            *(name for name in self.notes("shm") if Path("/dev/shm", name).exists()),
            *self.temporary.iterdir(),
        ]


@pytest.fixture
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("s"))  # short, for the sockets in it


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize("method", ["forkserver", "spawn"])
@pytest.mark.parametrize(
    ("fault", "backend", "signature", "words"),
    [
        ("wait_for_ever", "IN_CHECK", "hang", "were idle"),
        ("wait_for_ever", "IN_WORKER", "hang", "were idle"),
        ("spin", "IN_CHECK", "hang", "spun"),
        ("flood", "IN_CHECK", "hang", "noisenoise"),
        ("segfault", "IN_CHECK", "crash", "SIGSEGV"),
        ("segfault", "IN_WORKER", "raises:EOFError@receive", "Segmentation fault"),
        ("leave", "IN_CHECK", "crash", "status 7"),
        ("leave", "IN_WORKER", "raises:EOFError@receive", "EOFError"),
    ],
)
def test_fault_is_one_failure_and_leaves_nothing(scene, method, fault, backend, signature, words):
    scene.env["FAULT"] = fault
    run = scene.run(BROKEN + backend, f"--rl-start-method={method}", *AROUND_STEP_6)
    assert [(r["rule"], r["outcome"], r["signature"]) for r in run.red()] == [
        ("STEP-6", "fail", signature)
    ]
    assert run.where(rule="STEP-7", outcome="pass"), "the run goes on"
    assert run.status == 1
    assert words in run.output
    assert scene.leftovers() == []
    assert f"in {fault}\n" in run.output, "the faulty process's stack"
    if signature != "crash":  # these workers end by themselves when their parent dies
        assert run.output.count("in _serve\n") >= 3, "every worker's stack"


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name
)
def test_ending_pytest_leaves_nothing(scene, ending):
    arguments = [
        "-p",
        "rlconform",
        BROKEN + "IN_WORKER",
        STEP_6,
        "--rl-hang-seconds=99",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", *arguments],
        cwd=scene.folder,
        env=scene.env | {"FAULT": "wait_for_ever"},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert eventually(lambda: scene.notes("waiting"))
        os.killpg(process.pid, ending)  # as a terminal does
    if ending == signal.SIGINT:
        assert (process.returncode, scene.leftovers()) == (pytest.ExitCode.INTERRUPTED, [])
    assert eventually(lambda: not scene.leftovers()), scene.leftovers()


@pytest.mark.parametrize(
    ("generations", "outcome", "words"),
    [
        (0, "fail", "EOFError"),
        (2, "fail", "the check's process was killed by SIGKILL"),
        (3, "error", "the process that watches checks died"),
    ],
    ids=["worker", "runner", "keeper"],
)
def test_killing_one_of_ours_costs_one_check(scene, generations, outcome, words):
    scene.env["FAULT"] = "wait_for_ever"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            scene.run, BROKEN + "IN_WORKER", *AROUND_STEP_6, "--rl-hang-seconds=99"
        )
        assert eventually(lambda: scene.notes("waiting"))
        worker = psutil.Process(int(scene.notes("waiting")[0]))
        [worker, *worker.parents()][generations].kill()
    run = running.result()
    assert [(r["rule"], r["outcome"]) for r in run.red()] == [("STEP-6", outcome)]
    assert words in run.red()[0]["message"]
    assert run.where(rule="STEP-7", outcome="pass"), "the run goes on"
    assert eventually(lambda: not scene.leftovers()), scene.leftovers()


def test_a_suite_that_cleans_up_leaves_another_alone(scene, tmp_path):
    scene.env["FAULT"] = "segfault"
    with ThreadPoolExecutor() as pool:
        sound = pool.submit(suite, tmp_path, "--rl-rule=STEP-1,WRITE-6", "-m", "rl_processes")
        while not sound.done():
            assert scene.run(BROKEN + "IN_CHECK", STEP_6).status == 1
    assert (sound.result().status, scene.leftovers()) == (0, [])


def test_slow_env_is_no_hang(scene):
    run = scene.run(BROKEN + "SLOW", STEP_6)
    assert [result["outcome"] for result in run.results] == ["pass"]
    assert run.results[0]["seconds"] > 2


def test_hang_on_close_is_the_checks_one_failure(scene):
    run = scene.run(BROKEN + "HANGS_ON_CLOSE", STEP_6)
    assert [result["signature"] for result in run.results] == ["hang"]
    assert " 1 failed in " in run.output


def test_nested_workers_start_warm(scene):
    (scene.folder / "test_warm.py").write_text(
        "import wave\n"  # which a cold interpreter has not imported
        "from tests.plugin.broken import start_worker\n"
        "def test_it(rl_container):\n"
        "    start_worker(depth=2)\n"
    )
    assert pytest_in(scene.folder, env=scene.env).status == 0
    assert scene.notes("warm") == ["True"] * 3


def test_workers_die_of_sigterm_as_they_would_without_us(scene):
    (scene.folder / "test_terminate.py").write_text(
        "import multiprocessing, signal, time\n"
        "def test_it(rl_container):\n"
        "    worker = multiprocessing.Process(target=time.sleep, args=(60,))\n"
        "    worker.start()\n"
        "    time.sleep(0.5)\n"
        "    worker.terminate()\n"
        "    worker.join()\n"
        "    assert worker.exitcode == -signal.SIGTERM\n"
    )
    assert pytest_in(scene.folder, env=scene.env).status == 0


def test_library_that_does_not_survive_a_fork_gets_spawn(scene):
    (scene.folder / "test_method.py").write_text(
        "import multiprocessing\n"
        "def test_it(rl_container):\n"
        "    assert multiprocessing.get_start_method() == 'spawn'\n"
    )
    assert pytest_in(scene.folder, BROKEN + "UNFORKABLE", env=scene.env).status == 0


def test_spawn_gives_the_same_verdicts(tmp_path):
    backends = ["reference", "tests.mutants.step:FeedsTheResetObservation.backend"]
    chosen = [f"--rl-backend={','.join(backends)}", "--rl-rule=STEP-3,ASYNC-2,COLL-6,WRITE-6"]
    warm = suite(tmp_path, *chosen).verdicts()
    assert suite(tmp_path, *chosen, "--rl-start-method=spawn").verdicts() == warm
    assert {outcome for outcome, _ in warm.values()} == {"pass", "fail"}


def test_worker_output_is_captured_or_shown(scene):
    arguments = (BROKEN + "CHATTY", STEP_6)
    assert "hello" not in scene.run(*arguments).output
    assert scene.run(*arguments, "-s").output.count("a worker says hello") == 3
    assert scene.run(*arguments, "-rP").output.count("a worker says hello") == 3
