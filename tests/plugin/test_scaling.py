"""Shards, remote workers and coverage give what one plain run gives."""

import json
import os
import resource
import socket
import subprocess
import sys

import pytest

from ..harness import command, environment, suite

CHOSEN = (
    "--rl-backend=reference,tests.mutants.step:GathersInReverse.backend",
    "--rl-rule=STEP-1,STEP-2,STEP-6",
)


def timeless(report):
    return report | {"results": [result | {"seconds": 0} for result in report["results"]]}


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    report = suite(folder, *CHOSEN, "--rl-observe").report
    suite(folder, *CHOSEN, "--rl-baseline=base.json", "--rl-update-baseline")
    return timeless(report), (folder / "base.json").read_text()


def test_shards_merge_into_the_serial_run(tmp_path, serial):
    gate = ("--rl-baseline=base.json", "--rl-update-baseline")
    for number in (1, 2, 3):
        options = (f"--rl-shard={number}/3", f"--rl-report={number}.json", "--rl-observe")
        assert len(suite(tmp_path, *CHOSEN, *options).results) < len(serial[0]["results"]) / 2
        assert suite(tmp_path, *CHOSEN, options[0], *gate).status == 0
    merged = command(tmp_path, "report", "3.json", "1.json", "2.json", "--report=report.json")
    assert (timeless(merged.report), (tmp_path / "base.json").read_text()) == serial
    assert "shards are missing" in command(tmp_path, "report", "1.json", "3.json").output


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "1/0"])
def test_bad_shard_is_refused(tmp_path, shard):
    run = suite(tmp_path, f"--rl-shard={shard}")
    assert (run.status, "such as 1/4" in run.output) == (4, True)


def test_worker_behind_a_socket_gives_the_serial_run(tmp_path, serial):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = "{}:{}".format(*free.getsockname())
    serve = [sys.executable, "-u", "-m", "execnet.script.socketserver", address]
    with subprocess.Popen(serve, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            remote = ("-d", "--tx", f"socket={address}//chdir={tmp_path}", "--tx", "popen")
            run = suite(
                tmp_path, *CHOSEN, *remote, "--rl-baseline=base.json", "--rl-update-baseline"
            )
        finally:
            server.kill()
    assert (run.status, (tmp_path / "base.json").read_text()) == (0, serial[1]), run.output


@pytest.mark.parametrize(
    ("options", "in_workers"),
    [([], True), (["-n", "2"], True), (["--rl-start-method=spawn"], False)],
)
def test_coverage_sees_what_checks_run(tmp_path, options, in_workers):
    measured = ("--cov=rlconform_reference", "--cov-report=json")
    assert suite(tmp_path, "--rl-rule=STEP-6", "-k", "pipe", *measured, *options).status == 0
    files = json.loads((tmp_path / "coverage.json").read_text())["files"].values()
    ran = {name for file in files for name, f in file["functions"].items() if f["executed_lines"]}
    assert "VectorEnv.step" in ran
    assert ("SubEnv.step" in ran) == in_workers


def test_full_disk_is_named_and_damages_nothing(tmp_path, serial):
    (tmp_path / "base.json").write_text(serial[1])
    (tmp_path / "report.json").write_text("the last one")
    options = ("--rl-baseline=base.json", "--rl-update-baseline", "--rl-report=report.json")
    done = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "pytest",
            "-p",
            "rlconform",
            "-p",
            "no:cacheprovider",
            *CHOSEN,
            *options,
            "-k",
            "STEP-6 and local",
        ],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)),
    )
    assert done.returncode == 4, done.stdout
    assert done.stdout.count("could not be written: File too large") == 2
    assert (tmp_path / "base.json").read_text() == serial[1]
    assert (tmp_path / "report.json").read_text() == "the last one"
    assert sorted(os.listdir(tmp_path)) == ["base.json", "report.json"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that not even root can write")
def test_read_only_folder(tmp_path):
    def run(report):
        options = ("-p", "rlconform", "--rl-rule=LIFE-6,RING-1", f"--rl-report={report}")
        return subprocess.run(
            [sys.executable, "-m", "pytest", *options],
            cwd="/proc/sys",
            env=environment(),
            capture_output=True,
            text=True,
        )

    assert run(tmp_path / "report.json").returncode == 0
    refused = run("report.json")
    assert (refused.returncode, "/proc/sys is read-only" in refused.stderr) == (4, True)
