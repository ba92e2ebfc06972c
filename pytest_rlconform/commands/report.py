"""`rlconform report`."""

import sys
from argparse import Namespace
from pathlib import Path

from ..documents import read_document, schema_text
from ..errors import UsageError
from ..reports import render, write_reports
from ..reports.merge import INCOMPLETE, is_complete, merge
from ..results import FORMAT
from . import CLEAN, settings_from


def run(arguments: Namespace) -> int:
    if arguments.schema:
        print(schema_text("report"), end="")
        return CLEAN
    if not arguments.runs:
        raise UsageError("name one or more JSON reports")
    report = merge([read_document(Path(name), "report", FORMAT) for name in arguments.runs])
    if not arguments.report:
        print(render(report, ".md"), end="")
    elif problems := write_reports(report, settings_from(arguments).reports):
        raise UsageError("\n".join(problems))
    elif not is_complete(report):
        print(INCOMPLETE, file=sys.stderr)
    return CLEAN
