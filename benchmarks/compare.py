"""Time a comparison beside its two runs, and the HTML page. Usage: python -m benchmarks.compare"""

import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from pytest_rlconform.reports import render
from pytest_rlconform.sides.overlay import Environment, overlay
from tests.harness import command, environment, pytest_in

from .speed import timed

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
    pairs = [(timed(command, folder, *asked)[0], timed(side_by_side)[0]) for _ in range(3)]
    ours, plain = map(statistics.median, zip(*pairs, strict=True))
    print(f"{backend} {rule}: {ours:.1f} s against {plain:.1f} s, {ours / plain:.2f} times")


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
    (folder / "page.html").write_text(render({"versions": {}, "results": results}, ".html"))
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        acts = {
            "load": partial(tab.goto, (folder / "page.html").as_uri()),
            "search": partial(tab.fill, "input[type=search]", "v1"),
            "click": partial(tab.click, ".cell >> nth=0"),
        }
        for name, act in acts.items():
            started = time.perf_counter()
            act()
            tab.evaluate("new Promise(requestAnimationFrame)")
            print(f"{count:,} results, {name}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for asked in COMPARISONS:
            comparison(Path(name), *asked)
        page(Path(name), 10_000)
