"""`rlconform script`."""

from argparse import Namespace
from pathlib import Path

from ..documents import read_document
from ..envs.configured import is_env_rule
from ..errors import UsageError
from ..reports.merge import runs_of
from ..results import FORMAT
from . import CLEAN


def run(arguments: Namespace) -> int:
    report = read_document(Path(arguments.run), "report", FORMAT)
    scripts = []
    for one in runs_of(report)[::-1]:
        scripts += [
            result
            for result in one["results"]
            if result["outcome"] in ("fail", "warn") and not is_env_rule(result["rule"])
        ]
        for certificate in one.get("certificates", []):
            where = {"subject": certificate["subject"], "variant": ""}
            scripts += [finding | where for finding in certificate["findings"] if finding["script"]]
    fitting = [
        entry
        for entry in scripts
        if entry["rule"] == arguments.id.upper()
        and all(
            any(word in entry[f] for f in ("subject", "variant", "signature"))
            for word in arguments.words
        )
    ]
    if not fitting:
        rules = ", ".join(dict.fromkeys(entry["rule"] for entry in scripts)) or "none"
        asked = " ".join([arguments.id, *arguments.words])
        raise UsageError(f"{arguments.run} has no failure of {asked}. The rules with one: {rules}.")
    if not (script := next((entry["script"] for entry in fitting if entry.get("script")), None)):
        rerun = fitting[0].get("rerun") or "its test"
        raise UsageError(f"a check in your own test module has no script. To see it fail: {rerun}")
    print(script, end="")
    return CLEAN
