"""What a library does where no rule says what it must. A baseline notices when that changes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pytest_rlconform.core import probe as probes
from pytest_rlconform.core.actions import action_for
from pytest_rlconform.core.compare import same_values
from pytest_rlconform.core.judges import stamp_in
from pytest_rlconform.core.maker import Maker
from pytest_rlconform.core.marks import needs
from pytest_rlconform.core.probe import Episode, Probe
from pytest_rlconform.core.roles import Buffer, BufferPlan, Collector, VectorEnv
from pytest_rlconform.core.rows import Rows
from pytest_rlconform.core.traits import Trait

from .support.collecting import Collection


def _dtypes(rows: Rows) -> dict[str, str]:
    return {f"dtype of {key}": str(column.dtype) for key, column in rows.columns.items()}


def _view_or_copy(rows: Rows, go_on: Callable[[], object]) -> str:
    then = rows.copy()
    go_on()
    return "a copy" if same_values(rows, then) else "a view, which later calls overwrite"


def test_vector_env(rl_make_vector_env: Maker[VectorEnv]) -> None:
    make, probe = rl_make_vector_env, Probe(script=(Episode(3),))
    env, seen = make(probe.times(make.size)), make.observed
    actions = np.stack([action_for(probe.action, number) for number in range(make.size)])
    env.reset()
    first = env.step(actions)
    seen |= _dtypes(first)
    seen["a step's result"] = _view_or_copy(first, lambda: env.step(actions))
    ending = env.step(actions).at(0).columns
    last = stamp_in(probe, ending, "next_observation")
    seen["final observation"] = "given with the last step" if last and last.step else "not given"
    if "observation" in ending or not (last and last.step):
        seen["autoreset"] = "in the same step"
        return
    seen["autoreset"] = "left to the caller"
    # A probe goes on counting past its end, so the next step shows whether it was reset.
    after = stamp_in(probe, env.step(actions).at(0).columns, "next_observation")
    if after and after.episode > last.episode:
        seen["autoreset"] = "in the same step" if after.step else "in the next step"


@needs(Trait.TYPICAL, without=[Trait.RUNS_AHEAD])
def test_collector(rl_make_collector: Maker[Collector]) -> None:
    collector, seen = Collection(rl_make_collector).collector, rl_make_collector.observed
    batch = collector.collect()
    rows = collector.stored() if batch is None else batch
    seen |= _dtypes(rows) | {"batch shape": str(rows.shape)}
    if batch is not None:
        seen["a batch"] = _view_or_copy(batch, collector.collect)


def test_buffer(rl_make_buffer: Maker[Buffer]) -> None:
    make, length = rl_make_buffer, 6
    buffer, seen, size = make(BufferPlan(length)), make.observed, length * make.size
    rows = probes.rows(4 * size)
    buffer.extend(rows.at(slice(size)))
    seen |= _dtypes(buffer.contents())
    reads: dict[str, Callable[[], Rows]] = {
        "a slice": lambda: buffer.read(slice(0, 2)),
        "a list of rows": lambda: buffer.read([0, 1]),
        "a sample": lambda: buffer.sample(2).rows,
    }
    for lap, (name, read) in enumerate(reads.items(), 1):
        newer = rows.at(slice(lap * size, (lap + 1) * size))
        seen[name] = _view_or_copy(read(), partial(buffer.extend, newer))
