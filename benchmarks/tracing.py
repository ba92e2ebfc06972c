"""A plugin for `mutation`: log each check, the lines of TRACED_FILES that it runs, and its verdict.

Forked workers inherit the tracer and append to the same log, so even a killed one is counted.
"""

import json
import os
import sys
import threading

FILES = set(json.loads(os.environ["TRACED_FILES"]))
LOG = os.open("trace", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
seen = set()


def log(*fields):
    os.write(LOG, json.dumps(fields).encode() + b"\n")


def on_line(frame, event, argument):
    if (place := (frame.f_code.co_filename, frame.f_lineno)) not in seen:
        seen.add(place)
        log("line", *place)
    return on_line


def on_call(frame, event, argument):
    # Modules and class bodies have no locals of their own, and no mutants.
    is_function = frame.f_code.co_flags & 1
    return on_line if is_function and frame.f_code.co_filename in FILES else None


def pytest_runtest_logstart(nodeid):
    log("start", nodeid)


def pytest_runtest_setup():
    seen.clear()


def pytest_runtest_logreport(report):
    if result := getattr(report, "rl_result", None):
        log("verdict", result["outcome"], result["signature"])


os.register_at_fork(after_in_child=seen.clear)
threading.settrace(on_call)
sys.settrace(on_call)
