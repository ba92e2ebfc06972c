"""Run the suite on one-line mutants of a library, and print those that change no verdict.

Usage: python -m benchmarks.mutation MUTATOR BACKEND SEED COUNT PATTERN... [--only FILE:LINE]

A pattern names files in the library's package, such as 'vector/**/*.py'. MUTATOR is a Python file
that defines `mutants(package, files, seed)`, which lists (file, line, column, operator) in a seeded
order, and `write_overlay(package, mutant, folder)`.

A mutant is killed when any outcome or signature differs from the unchanged library's. It meets only
the checks that execute its statement, and the run stops at the first difference.
"""

import argparse
import ast
import json
import runpy
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path

from pytest_rlconform.registry import LIBRARIES
from tests.harness import environment, pytest_in


def run_suite(backend, plugin, folder, *paths, **variables):
    options = ("-p", "rlconform", "-p", f"benchmarks.{plugin}", "--rl-backend", backend)
    quiet = ("-q", "--tb=no", "-p", "no:cacheprovider")
    return pytest_in(folder, *options, *quiet, env=environment(*paths, **variables))


def trace(backend, files):
    """The verdict of each check, and the checks that execute each line."""
    with tempfile.TemporaryDirectory() as folder:
        run_suite(backend, "tracing", folder, TRACED_FILES=json.dumps(list(map(str, files))))
        verdicts, checks_at, check = {}, defaultdict(set), None
        for kind, *fields in map(json.loads, Path(folder, "trace").read_text().splitlines()):
            if kind == "start":
                (check,) = fields
            elif kind == "verdict":
                verdicts[check] = fields
            else:
                checks_at[tuple(fields)].add(check)
    return verdicts, checks_at


def lines_of_statement(file, line):
    statements = [
        node
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.stmt) and node.lineno <= line <= node.end_lineno
    ]
    innermost = max(statements, key=lambda node: node.lineno)
    return range(innermost.lineno, line + 1)


def varied_first(checks):
    """One case of each check function before a second of any, so that a kill comes early."""
    by_function = defaultdict(list)
    for check in sorted(checks):
        by_function[check.partition("[")[0]].append(check)
    return list(filter(None, chain(*zip_longest(*by_function.values()))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in [("mutator", str), ("backend", str), ("seed", int), ("count", int)]:
        parser.add_argument(name, type=kind)
    parser.add_argument("patterns", nargs="+")
    parser.add_argument("--only", action="append", default=[], metavar="FILE:LINE")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    mutator, package = runpy.run_path(given.mutator), LIBRARIES[given.backend]
    root = Path(find_spec(package).origin).parent
    files = sorted({file for pattern in given.patterns for file in root.glob(pattern)})
    every = mutator["mutants"](package, [str(f.relative_to(root)) for f in files], given.seed)
    mutants = [m for m in every if not given.only or f"{m[0]}:{m[1]}" in given.only][: given.count]
    verdicts, checks_at = trace(given.backend, files)

    def fate(mutant):
        file = root / mutant[0]
        lines = lines_of_statement(file, mutant[1])
        checks = set().union(*(checks_at[str(file), line] for line in lines))
        # None stands for the time before the first check, as when a module is imported.
        checks = verdicts.keys() if None in checks else checks & verdicts.keys()
        if not checks:
            return "unreached", ""
        with tempfile.TemporaryDirectory() as folder:
            mutator["write_overlay"](package, mutant, Path(folder, "overlay"))
            due = {check: verdicts[check] for check in varied_first(checks)}
            Path(folder, "due.json").write_text(json.dumps(due))
            run = run_suite(given.backend, "differing", folder, Path(folder, "overlay"))
            if (killer := Path(folder, "killer")).exists():
                return "killed", killer.read_text()
            return ("survived", f"{len(due)} checks") if run.status < 2 else ("killed", "on import")

    killed = 0
    with ThreadPoolExecutor(given.jobs) as pool:
        for mutant, (end, by) in zip(mutants, pool.map(fate, mutants), strict=True):
            killed += end == "killed"
            source = (root / mutant[0]).read_text().splitlines()[mutant[1] - 1].strip()
            print(end, "{}:{}:{} {}".format(*mutant), source, by, sep="\t", flush=True)
    print(f"{killed} of {len(mutants)} killed")


if __name__ == "__main__":
    main()
