import json

import pytest

from pytest_rlconform import UsageError
from pytest_rlconform.gate.baseline import Baseline
from pytest_rlconform.gate.changes import compare_check

from ..harness import command, environment, suite

UPDATE = "--rl-update-baseline"


def gate(folder, release, *arguments, rule="STEP-1", **variables):
    options = ["--rl-backend=tests.gate.library:BACKEND", "--rl-baseline=base.json", *arguments]
    env = environment(RELEASE=release, **variables)
    return suite(folder, *options, f"--rl-rule={rule}", env=env)


def kinds(run):
    return {change["kind"] for change in run.report["changes"]}


def edit(folder, change):
    document = json.loads((folder / "base.json").read_text())
    change(document)
    (folder / "base.json").write_text(json.dumps(document))


def test_known_failures_are_expected_until_they_change(tmp_path):
    assert gate(tmp_path, "swaps", UPDATE).status == 0
    recorded = (tmp_path / "base.json").read_text()
    same = gate(tmp_path, "swaps", "-n", "2")
    assert (same.status, kinds(same), "expected" in same.output) == (0, set(), True), same.output
    assert {result["change"] for result in same.red()} == {"expected"}
    other = gate(tmp_path, "folds")
    assert (other.status, "was   fail swapped:observation" in other.output) == (1, True)
    fixed = gate(tmp_path, "sound")
    assert (fixed.status, kinds(fixed)) == (0, {"fixed"})
    assert gate(tmp_path, "sound", "--rl-strict").status == 1
    assert (tmp_path / "base.json").read_text() == recorded


def test_limit_that_a_newer_suite_withdrew_only_reports(tmp_path):
    gate(tmp_path, "swaps", UPDATE)

    def excuse(document):
        for entry in document["results"]:
            entry |= {"outcome": "unsupported", "signature": ""} if "signature" in entry else {}

    edit(tmp_path, excuse)
    assert (run := gate(tmp_path, "swaps")).status == 1 and kinds(run) == {"regressed"}
    edit(tmp_path, lambda document: document.update(suite="0.1.0"))
    assert (run := gate(tmp_path, "swaps")).status == 0 and kinds(run) == {"new"}


def test_lost_pass_changed_convention_and_missing_check_block(tmp_path):
    gate(tmp_path, "sound", UPDATE, VARIANTS="[lp][oi][cp]*[le]")
    assert "regressed" in kinds(run := gate(tmp_path, "swaps")) and run.status == 1
    run = gate(tmp_path, "next-step", VARIANTS="[lp][oi][cp]*[le]")
    assert (run.status, kinds(run)) == (1, {"convention"})
    assert "was   left to the caller\n  now   in the next step" in run.output
    for parallel in ([], ["-n", "2"]):
        run = gate(tmp_path, "sound", *parallel)
        assert (run.status, kinds(run)) == (1, {"missing"}), run.output
    edit(tmp_path, lambda document: document.update(suite="0.0.1"))
    assert gate(tmp_path, "sound").status == 0, "another release of the suite has other checks"


def test_known_hang_is_expected(tmp_path):
    options = ("--rl-hang-seconds=0.5", "-k", "box-2x3 or conventions")
    assert gate(tmp_path, "hangs", UPDATE, *options, rule="STEP-2").status == 0
    run = gate(tmp_path, "hangs", *options, rule="STEP-2")
    assert (run.status, [r["signature"] for r in run.red()]) == (0, ["hang"]), run.output


def test_rule_newer_than_the_baseline_only_reports(tmp_path):
    gate(tmp_path, "sound", UPDATE, rule="STEP-2")
    run = gate(tmp_path, "swaps", "--rl-strict")
    assert (run.status, "NEW CHECK STEP-1 on lib" in run.output) == (0, True), run.output


def test_update_keeps_notes_and_what_was_filtered_out(tmp_path):
    def entries():
        return json.loads((tmp_path / "base.json").read_text())["results"]

    gate(tmp_path, "sound", UPDATE, rule="STEP-1,STEP-2")
    ghost = {"subject": "lib", "rule": "STEP-1", "variant": "removed", "outcome": "pass"}
    edit(tmp_path, lambda document: document["results"].append(ghost))
    edit(tmp_path, lambda document: document["results"][0].update(note="naïve | see the tracker"))
    count = len(entries())
    gate(tmp_path, "swaps", UPDATE, "-k", "box")
    assert len(entries()) == count and entries()[0]["note"] == "naïve | see the tracker"
    assert entries()[0]["outcome"] == "fail"
    gate(tmp_path, "swaps", UPDATE)
    assert len(entries()) == count - 1 and ghost not in entries()
    lines = (tmp_path / "base.json").read_text().splitlines()
    assert sum('"outcome"' in line for line in lines) == count - 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rl-baseline=none.json"], "does not exist"),
        ([UPDATE], "needs a baseline"),
        (["--rl-baseline=other.json"], "has nothing on reference"),
    ],
)
def test_run_that_no_baseline_covers_is_bad_usage(tmp_path, arguments, message):
    (tmp_path / "other.json").write_text(GOOD)
    run = suite(tmp_path, "--rl-rule=WRITE-7", *arguments)
    assert (run.status, message in run.output) == (4, True), run.output


ENTRY = '{"subject": "lib", "rule": "STEP-1", "variant": "é", "outcome": "fail", "signature": "x"}'
GOOD = f'{{\n"format": 1,\n"results": [\n{ENTRY}\n]\n}}\n'


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        json.dumps(json.loads(GOOD), indent="\t", sort_keys=True).encode(),
    ],
)
def test_baseline_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "base.json").write_bytes(saved)
    assert Baseline(tmp_path / "base.json", update=False).document == json.loads(GOOD)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD[:-20], "cut short"),
        ("", "empty"),
        (GOOD.replace(ENTRY, f"<<<<<<< HEAD\n{ENTRY}\n=======\n>>>>>>> b"), "line 4.*conflict"),
        (GOOD.replace("signature", "signatur"), r"results\[0\] has the unknown key 'signatur'"),
        (GOOD.replace('"format": 1', '"format": 2, "new": 0'), "format 2, which is newer"),
        (GOOD.replace('"fail"', '"error"'), "outcome must be one of"),
        (GOOD.replace(ENTRY, f"{ENTRY},{ENTRY}"), "is there 2 times"),
        (GOOD.replace('"format": 1', '"format": 1, "results": []'), "'results' is there twice"),
        ("[" * 10**5, "recursion"),
    ],
    ids=lambda value: value[:12],
)
def test_damaged_baseline_is_named_and_left_alone(tmp_path, text, cause):
    (path := tmp_path / "base.json").write_text(text)
    with pytest.raises(UsageError, match=f"base.json.*{cause}"):
        Baseline(path, update=True)
    assert path.read_text() == text


def test_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "base.json").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(UsageError, match="limit of 64 MB"):
        Baseline(tmp_path / "base.json", update=False)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ("pass", "unsupported", "regressed"),
        ("pass", "warn x", "regressed"),
        ("pass", "warn info:clock", "expected"),
        ("warn x", "fail x", "regressed"),
        ("fail x", "fail x + y", "regressed"),
        ("fail x + y", "fail y", "fixed"),
        ("fail x", "blocked", "unjudged"),
        ("unsupported", "fail x", "regressed"),
        ("unsupported", "pass", ""),
        ("fail x", "error x", "regressed"),
    ],
)
def test_how_one_check_stands_to_its_past(before, after, change):
    def entry(text):
        return dict(zip(("outcome", "signature"), text.partition(" ")[::2], strict=True))

    assert compare_check(entry(before), entry(after)) == change


ENV = """
from tests.envs.troubled import Arm

class Mine(Arm):
    def step(self, action):
        self.angle += {nudge} * (self.steps == 7 and action[0] == 1)
        return super().step(action)
"""


def test_changed_dynamics_are_caught_at_their_first_step(tmp_path):
    def certify(nudge, *arguments, **variables):
        (tmp_path / "mine.py").write_text(ENV.format(nudge=nudge))
        options = ("--steps=400", "--rule=ENV-3", "--baseline=base.json", *arguments)
        return command(tmp_path, "certify", "mine.py:Mine", *options, env=environment(**variables))

    assert certify(0, "--update-baseline").status == 0
    assert certify(0, PYTHONHASHSEED="7").status == 0
    changed = certify(0.001)
    assert changed.status == 1
    assert "first differs at seed 3, step 8, key observation.angle" in changed.output
    assert certify(0.001, "--tolerance=0.01").status == 0
    assert "trajectories were not compared" in certify(0.001, "--gentle").output
    options = ("--rl-env=mine.py:Mine", "--rl-rule=ENV-3", "--rl-baseline=base.json")
    by_plugin = suite(tmp_path, *options, "--rl-steps=400")
    assert (by_plugin.status, kinds(by_plugin)) == (1, {"trajectory"}), by_plugin.output


def test_stored_baseline_of_format_1_still_holds(tmp_path, request):
    """If this fails, the fingerprint's actions have changed: raise its METHOD."""
    stored = request.path.with_name("stored") / "baseline-1.json"
    options = ("--steps=300", "--rule=ENV-3", f"--baseline={stored}", "--report=report.json")
    run = command(tmp_path, "certify", "tests.gate.stored.dice:Dice", *options)
    assert (run.status, run.report["changes"]) == (0, []), run.output
    assert run.report["fingerprints"] == json.loads(stored.read_text())["fingerprints"]
