"""Run a library's finding scripts, and print each one's name, exit status and output as JSON.

Usage: python -m tests.backends.scripts LIBRARY

Each runs in a fork of this process, since importing the library takes longer than most scripts.
"""

import importlib
import json
import os
import runpy
import sys
from pathlib import Path

from pytest_rlconform.findings import findings_of
from pytest_rlconform.registry import LIBRARIES

if __name__ == "__main__":
    importlib.import_module(LIBRARIES[sys.argv[1]])
    ended = {}
    for found in findings_of(sys.argv[1]):
        output = Path(f"{found.script.stem}.txt")
        if (pid := os.fork()) == 0:
            with output.open("w") as file:
                for descriptor in (1, 2):
                    os.dup2(file.fileno(), descriptor)
            runpy.run_path(str(found.script), run_name="__main__")
            sys.exit()
        ended[found.name] = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), output.read_text()
    print(json.dumps(ended))
