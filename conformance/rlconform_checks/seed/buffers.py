"""A seed fixes a buffer's samples."""

from pytest_rlconform.core.outcomes import require
from pytest_rlconform.core.probe import Episode
from pytest_rlconform.core.roles.replay import Offers
from pytest_rlconform.core.rules import rule

from ..support.replays import Make, sampling
from ..support.tracker import Tracker


@rule("SEED-1", case="samples")
@sampling(Offers.SEED)
def test_seed_fixes_the_samples(rl_make_buffer: Make) -> None:
    """The same seed and actions give the same stream over several episodes."""
    runs = []
    for run in range(2):
        tracker = Tracker(rl_make_buffer, 30, script=(Episode(5),), length=40, seed=3)
        if rl_make_buffer.has(Offers.OWN_GENERATOR):
            tracker.buffer.seed_globals(run)
        batches = [tracker.draw(2).numbers.tolist() for _ in range(3)]
        # Threads that prefetch may finish in either order.
        runs.append(batches[:1] if tracker.conventions.runs_ahead else batches)
    message = f"with one seed, a buffer samples rows {runs[0]}, and another {runs[1]}"
    require(runs[0] == runs[1], "diverged:sample", message)
