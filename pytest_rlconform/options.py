"""Every option, once: `--rl-KEY` for pytest, `--KEY` for the command, `KEY` in pyproject.toml.

Every pytest run imports this. PYTEST_DONT_REWRITE
"""

from typing import Any

# How argparse takes each kind, the types that TOML may give it, and those in words.
KINDS: dict[str, tuple[dict[str, Any], tuple[type, ...], str]] = {
    "names": ({"action": "append"}, (list, str), "a name or a list of names"),
    "ids": ({"action": "append"}, (list, str), "an id or a list of ids"),
    "files": ({"action": "append"}, (list, str), "a file or a list of files"),
    "targets": ({"action": "append"}, (list, str), "an env or a list of envs"),
    "pairs": ({"action": "append"}, (dict,), "a table"),
    "text": ({}, (str,), "a string"),
    "path": ({}, (str,), "a string"),
    "flag": ({"action": "store_true"}, (bool,), "true or false"),
    "number": ({"type": float}, (int, float), "a number"),
    "count": ({"type": int}, (int,), "a whole number"),
}

# A key's kind, its placeholder, and its help.
GENERAL = {
    "backend": (
        "names",
        "NAME",
        "reference (the default), torchrl, tianshou, gymnasium, sb3, envpool, cpprb, installed, or "
        "module:object; with an env, a library whose stack must replay it: gymnasium, "
        " sb3, tianshou or torchrl; repeatable",
    ),
    "rule": ("ids", "ID", "such as STEP-3, or STEP; repeatable"),
    "report": ("files", "FILE", "write a .json, .html, .md or .svg (a badge) file; repeatable"),
    "start-method": (
        "text",
        "METHOD",
        "spawn, forkserver or fork (default: a warm forkserver on Linux, elsewhere spawn)",
    ),
    "thorough": ("flag", "", "every combination of a backend's options, not just all pairs"),
    "shard": ("text", "I/N", "run the I-th of N shares of the checks, counting from 1"),
    "strict": ("flag", "", "a warning fails too"),
    "hang-seconds": (
        "number",
        "S",
        "how long a check may sit idle before it counts as hung (default: 4, and 10 for an env)",
    ),
    "baseline": ("path", "FILE", "fail only on what is worse than, or differs from, this record"),
    "update-baseline": ("flag", "", "record this run in the baseline"),
    "observe": ("flag", "", "report conventions and fingerprints, as a run with a baseline does"),
    "env": (
        "targets",
        "TARGET",
        "certify RegisteredId, module:RegisteredId, module:factory or file.py:factory; repeatable",
    ),
    "replays": (
        "path",
        "FOLDER",
        "where failures' scripts go (default: .rlconform for an env, and nowhere for a backend)",
    ),
}
FOR_AN_ENV = {
    "arg": ("pairs", "NAME=VALUE", "an argument of the env's constructor; repeatable"),
    "steps": ("count", "N", "the steps to explore an env for (default: 10000)"),
    "deep": ("flag", "", "ten times the steps and the time"),
    "max-seconds": ("number", "S", "the time cap (default: 120 for each 10000 steps)"),
    "single-instance": ("flag", "", "build the env only once"),
    "gentle": ("flag", "", "play no extreme or held action, as for hardware"),
    "tolerance": ("number", "T", "absolute and relative, when two runs are compared (default: 0)"),
    "ignore": ("names", "KEY", "a key that may differ between runs, such as info.time; repeatable"),
    "not-a-mask": ("names", "NAME", "a key or method that only looks like an action mask"),
    "policy": ("path", "NAME", "also play your policy: module:function or file.py:function"),
    "actions": ("path", "FILE", "also play recorded actions, from a .json or .npy file"),
    "waive": ("pairs", "RULE[/SIGNATURE]=REASON", "accept a rule's findings; repeatable"),
}
OPTIONS = GENERAL | FOR_AN_ENV


def add_options(add: Any, prefix: str, keys: Any) -> None:
    """`add` is argparse's `add_argument`, or pytest's `addoption`."""
    for key in keys:
        kind, placeholder, text = OPTIONS[key]
        shown = {"metavar": placeholder} if placeholder else {}
        add(prefix + key, default=None, help=text, **KINDS[kind][0], **shown)
