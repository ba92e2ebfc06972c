"""Time a comparison beside its two runs, and the reports."""

import json
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from pytest_rlconform.sides.overlay import Environment, overlay
from tests.harness import command, environment, pytest_in

from .measuring import headings, medians, row, timed

COMPARISONS = [("torchrl", "WRITE-7", "0.8.1", "0.7.2"), ("tianshou", "STEP-2", "1.1.0", "1.2.0")]


def comparison(folder: Path, backend: str, rule: str, *releases: str) -> None:
    pins = [f"{backend}=={release}" for release in releases]
    options = (
        "-p",
        "rlconform",
        "--tb=no",
        f"--rl-backend={backend}",
        f"--rl-rule={rule}",
        "--rl-observe",
    )
    runs = [
        partial(
            pytest_in,
            folder,
            *options,
            env=environment(overlay(Environment(), [pin]), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
        )
        for pin in pins
    ]

    def side_by_side() -> None:
        with ThreadPoolExecutor() as pool:
            assert all(
                run.status in (0, 1) and "passed" in run.output
                for run in pool.map(lambda run: run(), runs)
            )

    asked = (
        "compare",
        f"--backend={backend}",
        f"--rule={rule}",
        f"--old={pins[0]}",
        f"--new={pins[1]}",
    )
    command(folder, *asked)
    ours, plain = medians(3, partial(command, folder, *asked), side_by_side)
    row(f"{backend} {' and '.join(releases)}, {rule}", ours, plain, ours / plain)


def comparisons(folder: Path) -> None:
    headings("Comparison", "`rlconform compare`, s", "Its two runs, s", "Ratio")
    for asked in COMPARISONS:
        comparison(folder, *asked)


def page(folder: Path, count: int) -> None:
    fields = {"outcome": "fail", "message": "a message of some length " * 4, "seconds": 0}
    results = [
        fields
        | {
            "rule": f"STEP-{n % 100}",
            "subject": f"lib{n % 7}",
            "variant": f"v{n}",
            "signature": f"s{n % 997}",
        }
        for n in range(count)
    ]
    report = {"format": 1, "complete": True, "versions": {}, "results": results}
    (folder / "all.json").write_text(json.dumps(report))
    drawing, run = timed(command, folder, "report", "all.json", "--report=page.html")
    assert (folder / "page.html").exists(), run.output
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def shown(act: Callable[..., object], *arguments: str) -> None:
            act(*arguments)
            tab.evaluate("new Promise(requestAnimationFrame)")

        acts = [
            (tab.goto, (folder / "page.html").as_uri()),
            (tab.fill, "input[type=search]", "v1"),
            (tab.click, ".cell >> nth=0"),
        ]
        row(f"{count:,}", drawing, *(timed(shown, *act)[0] for act in acts))


def reports(folder: Path) -> None:
    headings("Results", "`rlconform report`, s", "Page loads, s", "Search, s", "Click, s")
    for count in (100, 10_000):
        page(folder, count)
