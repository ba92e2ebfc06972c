"""A trial as a script that needs only the env and its library, and fails on the fault."""

import inspect
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..text import wrapped
from . import generators
from .bench import Bench
from .calls import Call
from .faults import Fault
from .source import expression

_MODULES = ("copy", "functools", "importlib", "inspect", "pickle", "random", "sys")
_ROOTS_OF_NO_VARIABLE = ("raised", "legal", "owed", "late")


def indented(text: str) -> str:
    return textwrap.indent(text, "    ")


def script(bench: Bench, fault: Fault, body: str) -> str:
    """`body` can use `make`."""
    helpers = [
        inspect.getsource(helper).replace("  # type: ignore[type-arg]", "")
        for helper in (generators.seed_globals, generators.seed_generators)
        if f"{helper.__name__}(" in body
    ]
    parts = ["\n".join(bench.target.source(**bench.arguments)) + "\n", *helpers, body.rstrip()]
    code = "\n\n".join(parts)
    imports = [f"import {name}" for name in _MODULES if re.search(rf"\b{name}\.", code)]
    imports += ["", "import numpy as np", *bench.driver.imports]
    imports += ["import gymnasium"] * ("gymnasium." in code and "import gymnasium" not in imports)
    comment = wrapped(" ".join(f"{fault.rule}: {fault.message}".split()), "# ", "# ")
    # A first line that is ours keeps Python from reading the message as a coding declaration.
    heading = "# A finding of pytest-rlconform. This script fails while the fault is there.\n#\n"
    return f"{heading}{comment}\n" + "\n".join(imports) + f"\n\n{code}\n"


def in_main(body: str) -> str:
    """An env may start workers, which import the script again."""
    return f'if __name__ == "__main__":\n{indented(body)}'


def _call_source(bench: Bench, call: Call, before: str = "") -> str:
    driver, argument = bench.driver, call.argument
    if call.verb in ("reset", "reset_with_options"):
        seed = f"seed={argument}" * (argument is not None)
        if call.verb == "reset":
            return driver.reset_source(seed, argument)
        return f"options = {{}}\n{before}" + driver.reset_source(
            f"{seed}, options=options", argument
        )
    if call.verb == "step":
        action = driver.action_source(argument)
        if call.instead is not None:
            action = f"{driver.action_source(call.instead)} if disturbed else {action}"
        return f"action = {action}\n{driver.step_source(before)}"
    if call.verb == "reset_rows":
        return driver.reset_rows_source(argument)
    if call.verb == "seed_generators":
        return driver.seed_generators_source(argument)
    return {
        "render": "picture = env.render()",
        "look": driver.look_source(),
        "close": "env.close()",
        "seed_globals": f"seed_globals({argument})",
        "copy": "env = copy.deepcopy(env)"
        if argument == "deepcopy"
        else "env = pickle.loads(pickle.dumps(env))",
    }[call.verb]


def steps_source(bench: Bench, steps: Sequence[Call], after: str = "") -> str:
    driver = bench.driver
    runs = [
        (code, len(list(run)))
        for code, run in groupby(driver.action_source(c.argument) for c in steps)
    ]
    lines = [""]
    for code, times in runs:
        item = f"{code}, " if times == 1 else f"*[{code} for _ in range({times})], "
        lines[-1:] = [lines[-1] + item] if len(lines[-1] + item) < 84 else [lines[-1], item]
    items = "".join(f"    {line.rstrip()}\n" for line in lines if line)
    stop = f"\nif {driver.is_over}:\n    break" * (driver.is_over != "False")
    return f"for action in [\n{items}]:\n{indented(driver.step_source('') + after + stop)}"


def _blocks(
    bench: Bench, calls: Sequence[Call], marks: dict[int, tuple[str, str]]
) -> Iterator[str]:
    """`marks` has lines for before and after a call. Plain steps in a row become a loop."""
    built: set[bool] = set()

    def run_of(entry: tuple[int, Call]) -> object:
        index, call = entry
        loops = call.verb == "step" and call.instead is None and index not in marks
        return (call.extra, call.other) if loops else index

    for _, run in groupby(enumerate(calls), run_of):
        indices, alike = zip(*run, strict=True)
        call, (before, after) = alike[0], marks.get(indices[0], ("", ""))
        if len(alike) > 1:
            text = steps_source(bench, alike)
        else:
            text = _call_source(bench, call, before) + after
        name = "other" if call.other else "env"
        if call.other:
            text = re.sub(r"\b(data|given)\b", r"other_\1", re.sub(r"\benv(?=\.)", name, text))
        if call.other not in built and call.verb != "seed_globals":
            built.add(call.other)
            if call.other:
                text = f"other = make()\n{text}"
            else:
                yield "env = make()"
        yield f"if disturbed:\n{indented(text)}" if call.extra else text


def one_run(bench: Bench, fault: Fault, calls: Sequence[Call]) -> str:
    if fault.kind == "no-legal-action" and not fault.check:
        return ""  # at a reset there is no end flag to ask for, and the mask could be anywhere
    marks, last = {}, f"assert {fault.check}" if fault.check else ""
    if fault.watch:
        driver = bench.driver
        now = driver.snapshot_source(expression(("kept", *fault.path[1:])))
        keep = f"kept = {fault.path[0]}\nthen = {now}"
        marks[fault.at] = (f"{keep}\n", "") if fault.watch == "given" else ("", f"\n{keep}")
        last = last or f"np.testing.assert_equal({now}, then)"
    lines = "\n".join(_blocks(bench, calls, marks)) or "env = make()"
    disturbed = "disturbed = True\n" * ("if disturbed" in lines)
    return script(bench, fault, in_main(f"{disturbed}{lines}\n{last}"))


def run_source(bench: Bench, fault: Fault, calls: Sequence[Call], element: str = "") -> str:
    """A function that plays the trial, and returns the value that differed."""
    path, marks = fault.path, {}
    if not path or path[0] in _ROOTS_OF_NO_VARIABLE:
        path = bench.driver.observation_path
    value = bench.driver.snapshot_source(expression(path)) + element
    if fault.at < len(calls) - 1:  # what spoils the next run may come later in this one
        marks, value = {fault.at: ("", f"\nseen = {value}")}, "seen"
    lines = "\n".join(_blocks(bench, calls, marks))
    return f"def run(disturbed):\n{indented(lines)}\n    return {value}\n\n\n"


def two_runs(bench: Bench, fault: Fault, calls: Sequence[Call], element: str = "") -> str:
    comparison = "np.testing.assert_equal(run(disturbed=True), run(disturbed=False))"
    repeated = f"for attempt in range(10):  # two runs can agree by chance\n    {comparison}"
    return script(bench, fault, run_source(bench, fault, calls, element) + in_main(repeated))


def across_processes(
    bench: Bench, fault: Fault, calls: Sequence[Call], seeds: Sequence[int]
) -> str:
    body = f"""\
import os
import subprocess

if sys.argv[1:]:
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        print(run(disturbed=False))
else:
    command = [sys.executable, __file__, "play"]
    outputs = {{
        subprocess.check_output(command, env={{**os.environ, "PYTHONHASHSEED": str(seed)}})
        for seed in {list(seeds)}
    }}
    assert len(outputs) == 1, outputs"""
    return script(bench, fault, run_source(bench, fault, calls) + in_main(body))
