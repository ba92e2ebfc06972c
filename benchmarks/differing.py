"""A plugin for `mutation`: run the checks in due.json, until a verdict is not the one there."""

import json
from pathlib import Path

import pytest

DUE = json.loads(Path("due.json").read_text())


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    by_id = {item.nodeid: item for item in items}
    items[:] = [by_id[check] for check in DUE]


def pytest_runtest_logreport(report):
    result = getattr(report, "rl_result", None)
    if result and [result["outcome"], result["signature"]] != DUE[report.nodeid]:
        Path("killer").write_text("{rule} {variant} {outcome} {signature}".format(**result))
        pytest.exit("killed")
