import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from pytest_rlconform.documents import read_document
from pytest_rlconform.reports import render
from pytest_rlconform.reports.merge import columns_of, is_complete, merge

from ..harness import command, environment, suite

LIBRARY = ("--rl-backend=tests.gate.library:BACKEND", "--rl-rule=STEP-1")
HOSTILE = "</script><img src=x onerror=alert(1)> | `a``b` \\| [x](http://x) @all\n# ]]> \x1b"


def result(rule="STEP-1", subject="lib", variant="v", outcome="fail", **more):
    fields = {"rule": rule, "subject": subject, "variant": variant, "outcome": outcome}
    return fields | {"signature": "s", "message": "m", "seconds": 0} | more


def report(*results, **versions):
    return {"format": 1, "versions": versions, "results": list(results)}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for release in ("sound", "swaps"):
        suite(
            folder,
            *LIBRARY,
            "--rl-observe",
            "--rl-replays=scripts",
            env=environment(RELEASE=release),
        )
        (folder / "report.json").rename(folder / f"{release}.json")
    command(folder, "certify", "tests.envs.troubled:Raises", "--steps=300", "--report=env.json")
    return folder


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if not found and not os.environ.get("CI"):
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def show(browser, tmp_path):
    page, trouble = browser.new_context(offline=True).new_page(), []
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda what: trouble.append(what))

    def show(document):
        (tmp_path / "page.html").write_text(render(document, ".html"))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    assert trouble == []


def test_command_merges_runs_into_every_form(runs):
    forms = [f"--report=all.{suffix}" for suffix in ("json", "html", "md", "svg")]
    assert command(runs, "report", "sound.json", "swaps.json", "env.json", *forms).status == 0
    merged = read_document(runs / "all.json", "report", 1)
    titles = [column.title for column in columns_of(merged)]
    assert titles == ["lib sound", "lib swaps", "tests.envs.troubled:Raises"]
    assert "swapped:observation" in (runs / "all.md").read_text()
    assert "fail" in ElementTree.parse(runs / "all.svg").getroot()[0].text


def test_shards_become_one_run_and_disagreeing_runs_stay_apart():
    first, second = report(result(), lib="1"), report(result("STEP-2"), lib="1")
    assert merge([first, second, first])["results"] == [result(), result("STEP-2")]
    flaky = merge([first, report(result(outcome="pass"), lib="1")])
    assert [column.title for column in columns_of(flaky)] == ["lib 1 (run 1)", "lib 1 (run 2)"]


def test_page_shows_the_matrix_and_the_wrong_cells(runs, show):
    page = show(merge([json.loads(file.read_text()) for file in sorted(runs.glob("[se]*.json"))]))
    page.click("tr:has(th:text-is('STEP-1')) .cell.fail")
    assert page.inner_text(".results h2").startswith("STEP-1 on lib swaps")
    assert page.inner_text(".stream tr:has(th:text-is('sub-env 0')) .wrong") == "✗ env 2 e0 s0"
    page.fill("input[type=search]", "keyerror")
    assert page.locator(".results .card").count() == 1
    assert page.inner_text(".stream .wrong") == "✗ 2"
    page.uncheck(".chip.fail input")
    assert "none match" in page.inner_text(".results h2")


def test_page_stays_small_with_ten_thousand_results(show):
    many = [
        result(f"STEP-{n % 100}", f"lib{n % 7}", f"v{n}", signature=f"s{n}") for n in range(10_000)
    ]
    page = show(report(*many))
    assert page.locator("*").count() < 3000
    page.click("text=Show more")
    assert page.locator(".results .card").count() == 80
    page.fill("input[type=search]", "v9999")
    assert page.locator(".results .card").count() == 1


def test_users_text_stays_text(show):
    texts = dict.fromkeys(("subject", "variant", "signature", "message", "note", "rerun"), HOSTILE)
    document = report(result(**texts), **{HOSTILE: HOSTILE})
    page = show(document)
    assert page.locator("img").count() == 0 and "<img src=x" in page.inner_text(".card")
    html = MarkdownIt("commonmark").enable("table").render(render(document, ".md"))
    assert not any(tag in html for tag in ("<img", "<a ", "<h1", "</script"))
    assert html.count("<td>") == 2 + 5


def test_users_text_stays_text_in_junit(tmp_path):
    options = ("--rl-env=tests.envs.troubled:Raises", "--rl-steps=300", "--rl-rule=ENV-8")
    suite(tmp_path, *options, "--junitxml=junit.xml")
    assert "<b>top</b>" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


def test_failures_script_runs_without_pytest(runs):
    (script,) = (runs / "scripts").iterdir()
    (runs / "scripts" / "pytest.py").write_text("raise SystemExit('imported')")
    for release, status in (("swaps", 1), ("sound", 0)):
        env = environment(RELEASE=release)
        shown = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True)
        assert (shown.returncode, "swapped" in shown.stdout) == (status, bool(status)), shown.stderr
    assert command(runs, "script", "swaps.json", "step-1").output == script.read_text()
    assert command(runs, "script", "sound.json", "STEP-1").status == 4


@pytest.mark.libraries
def test_script_of_a_check_that_does_not_declare_its_rule_runs_and_leaves_nothing(tmp_path):
    chosen = ("--rl-backend=gymnasium", "--rl-rule=END-1", "-k", "env-max-and-skip")
    (failure,) = suite(tmp_path, *chosen, "--rl-replays=scripts").red()
    (script,) = (tmp_path / "scripts").iterdir()
    (temporary := tmp_path / "tmp").mkdir()
    env = environment(TMPDIR=str(temporary))
    shown = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True)
    assert f"fail {failure['signature']}" in shown.stdout, shown.stderr
    assert (shown.returncode, list(temporary.iterdir())) == (1, [])


def test_failure_without_a_script_names_its_rerun(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(report(result(rerun="pytest test_a.py"))))
    run = command(tmp_path, "script", "run.json", "STEP-1")
    assert (run.status, "To see it fail: pytest test_a.py" in run.output) == (4, True)


def test_shards_of_different_runs_do_not_complete_each_other():
    def shard(subject, number):
        shards = {"held": [number], "of": 2, "run": subject}
        return report(result(subject=subject, variant=f"v{number}")) | {"shards": shards}

    assert not is_complete(merge([shard("a", 1), shard("b", 2)]))
    whole = merge([shard(subject, number) for number in (1, 2, 1) for subject in "ab"])
    assert is_complete(whole) and len(whole["results"]) == 4


def test_catalogue_can_be_read_from_the_command(tmp_path):
    assert len(command(tmp_path, "rules", "step").output.splitlines()) == 8
    assert "spreads through the loss" in command(tmp_path, "explain", "env-5").output
    assert "Nearest: STEP-3" in command(tmp_path, "explain", "STEP3").output
    assert json.loads(command(tmp_path, "report", "--schema").output)["required"]
