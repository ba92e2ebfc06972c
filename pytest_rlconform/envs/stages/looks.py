"""What a multi-agent env offers beside its turns: the global state, and any agent's view."""

from ..calls import Call
from ..sitting import Sitting


def run(sitting: Sitting) -> None:
    if not sitting.bench.driver.has_agents or {"ENV-2", "ENV-3", "ENV-5"} & set(
        sitting.so_far.failed()
    ):
        return
    played = sitting.dossier.sample(sitting.dossier.share * 2)
    calls = [call for step in played for call in (step, Call("look", extra=True))]
    for fault, until in sitting.inspect(calls).values():
        if calls[fault.at].verb == "look":
            sitting.report_breach(fault, calls[: until + 1])
