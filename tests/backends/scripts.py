"""Run a library's finding scripts, and print each one's name, exit status and output as JSON.

Usage: python -m tests.backends.scripts LIBRARY

Each runs in a fork of this process, since importing the library and compiling its kernels takes
longer than most scripts.
"""

import gc
import json
import os
import runpy
import signal
import sys
from contextlib import suppress
from pathlib import Path

from pytest_rlconform import Role
from pytest_rlconform.findings import findings_of
from pytest_rlconform.registry import load_backend


def become(script, output):
    os.setsid()
    with output.open("w") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as end:
        sys.stdout.flush()
        os._exit(end.code)  # tidying up would take longer than the script did
    sys.exit()


if __name__ == "__main__":
    for warm_up in load_backend(sys.argv[1], Path()).warm_ups(set(Role)):
        warm_up()
    gc.freeze()
    ended = {}
    for found in findings_of(sys.argv[1]):
        output = Path(f"{found.script.stem}.txt")
        if (pid := os.fork()) == 0:
            become(found.script, output)
        ended[found.name] = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), output.read_text()
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGTERM)  # its workers
    print(json.dumps(ended))
