"""A certificate in words, drawn from its entry in the JSON report."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.outcomes import Outcome
from ..results import Result
from ..text import printable, wrapped
from .routes import ROUTES
from .rules import ENV_RULES


def _field(label: str, text: str, *, wrap: bool = True) -> Iterator[str]:
    lead = f"  {label:<9}"
    if text and wrap:
        yield wrapped(text, lead)
    elif text:
        yield lead + printable(text)


def describe_finding(finding: Mapping[str, Any]) -> Iterator[str]:
    outcome = "waived" if finding["waived"] else finding["outcome"]
    yield printable(f"{outcome.upper()} {finding['rule']}  {finding['signature']}")
    yield from _field("rule", ENV_RULES[finding["rule"]].sentence)
    yield from _field("seen", finding["message"])
    yield from _field("at", finding["where"])
    yield from _field("actions", ", ".join(finding["actions"]))
    yield from _field("line", finding["source"], wrap=False)
    if finding["waived"]:
        yield from _field("reason", finding["waived"])
        return
    yield from _field("harm", finding["harm"])
    yield from _field("fix", finding["fix"])
    if finding["script_file"]:
        yield from _field("replay", shlex.join(["python", finding["script_file"]]), wrap=False)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _covered(coverage: Mapping[str, Any]) -> Iterator[str]:
    counts = {
        name: _counted(coverage[f"{name}s"], name)
        for name in ("step", "reset", "episode", "termination", "truncation")
    }
    authors = [
        f"{coverage[f'{whose}_steps']:,} {words}"
        for whose, words in (("policy", "by your policy"), ("recorded", "recorded"))
        if coverage[f"{whose}_steps"]
    ]
    yield from _field(
        "covered",
        f"{counts['step']}{f' ({chr(44).join(authors)})' if authors else ''}, {counts['reset']}; "
        f"{counts['episode']} ended ({counts['termination']}, {counts['truncation']})",
    )
    yield from _field("masks", ", ".join(coverage["masks"]))
    yield from _field("stack", ", ".join(coverage["routes"]))
    settings = ["no extreme or held actions"] * coverage["gentle"]
    settings += ["a single instance"] * coverage["single_instance"]
    settings += [f"a tolerance of {coverage['tolerance']:g}"] * bool(coverage["tolerance"])
    settings += [f"ignoring {', '.join(coverage['ignored'])}"] * bool(coverage["ignored"])
    yield from _field("with", "; ".join(settings))
    if coverage["capped"]:
        stages = ", ".join(coverage["capped"])
        yield from _field(
            "time cap",
            f"{coverage['time_cap']:g} s cut short: {stages}. Raise max-seconds.",
        )


def _not_covered(coverage: Mapping[str, Any], results: Sequence[Result]) -> Iterator[str]:
    unseen = [end for end in ("termination", "truncation") if not coverage[f"{end}s"]]
    if len(unseen) == 1:
        yield from _field(
            "not seen",
            f"a {unseen[0]}; if the env has them, give a policy or actions that reach one",
        )
    grouped = defaultdict(dict)  # type: ignore[var-annotated]
    for result in results:
        grouped[result.outcome, result.message][result.rule] = None
    for (outcome, message), rules in grouped.items():
        if outcome == Outcome.BLOCKED:
            yield from _field("blocked", f"{', '.join(rules)}: {message}")
        elif outcome == Outcome.ERROR:
            yield from _field(
                "error",
                f"{', '.join(rules)}: a fault of the suite, not a verdict on the env\n{message}",
                wrap=False,
            )
    applied = {result.rule for result in results if result.outcome != Outcome.UNSUPPORTED}
    yield from _field(
        "n/a", ", ".join(dict.fromkeys(r.rule for r in results if r.rule not in applied))
    )
    for result in results:  # a backend that was asked for by name
        if result.outcome == Outcome.UNSUPPORTED and result.variant in ROUTES:
            yield from _field("not run", f"{result.variant}: {result.message}")


def describe(entry: Mapping[str, Any], results: Sequence[Result]) -> Iterator[str]:
    for finding in entry["findings"]:
        yield from describe_finding(finding)
        yield ""
    coverage = entry["coverage"]
    yield printable(f"Certificate for {entry['subject']}, {entry['api']}")
    yield from _covered(coverage)
    yield from _not_covered(coverage, results)
    for waiver in entry["stale_waivers"]:
        name = f"{waiver['rule']} {waiver['signature']}".strip()
        yield from _field(
            "stale", f"the waiver of {name} ({waiver['reason']}) matches no finding; remove it"
        )
    outcomes = Counter(result.outcome for result in results)
    yield from _field(
        "checks", ", ".join(f"{outcomes[o.value]} {o.value}" for o in Outcome if outcomes[o.value])
    )
    found = Counter(
        "waived finding" if f["waived"] else "violation" if f["outcome"] == "fail" else "warning"
        for f in entry["findings"]
    )
    told = [_counted(found["violation"], "violation") if found["violation"] else "no violation"]
    told[0] += " that stands" * bool(found["waived finding"] and not found["violation"])
    more = [_counted(found[kind], kind) for kind in ("warning", "waived finding") if found[kind]]
    verdict = f"{told[0]} in {_counted(coverage['steps'], 'step')}" + "".join(
        f", {part}" for part in more
    )
    if outcomes["error"] or not outcomes.keys() & {"pass", "fail", "warn"}:
        verdict = "none: " + (
            "the suite itself failed" if outcomes["error"] else "nothing was checked"
        )
    yield from _field("verdict", verdict)
