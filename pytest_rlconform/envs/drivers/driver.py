"""What the engine needs of an env, whatever its API."""

import copy
import pickle
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import cloudpickle
import numpy as np

from .. import routes
from ..columns import Column
from ..dials import Dial
from ..faults import Fault
from ..frozen import ATOMS, Frozen, Path, dotted, freeze, show
from ..generators import generators_of, seed_generators
from ..masks import find_mask, forbids_all
from ..source import literal
from ..tactics import Player

# What one call returned, by the names of a replay script's variables.
Frame = dict[str, Any]
# A kind, Python that is true of a well-mannered `env`, and what to say if it is not.
Convention = tuple[str, str, str]


class Driver(ABC):
    api: ClassVar[str]
    library: ClassVar[str]
    imports: ClassVar[Sequence[str]] = ()  # of a replay script
    is_over: str  # in a script's words
    conventions: ClassVar[Sequence[Convention]] = ()

    observation_path: ClassVar[Path] = ("observation",)
    # Of a frame's keys: those that the env returned, and those that it may go on changing.
    returns: ClassVar[Sequence[str]] = ("observation", "reward", "terminated", "truncated", "info")
    reused_by_design: ClassVar[Sequence[str]] = ()

    rows = 0  # of a batch
    has_agents = False
    has_scalar_outcomes = False  # a frame is an observation, an info and scalars
    resets_rows = False
    dial: Dial

    def __init__(self, env: Any, not_masks: Sequence[str] = ()) -> None:
        self.env, self.not_masks = env, not_masks
        self.over = True
        self.ends: Counter[str] = Counter(episodes=0, terminations=0, truncations=0)
        self.frame: Frame = {}
        self.loan: tuple[Path, Any, Frozen] | None = None  # the last argument, and as it was
        self.mask_names: set[str] = set()
        self.originals: list[Any] = []
        self._generators: dict[str, Any] | None = None

    def declare(self) -> None:  # noqa: B027
        """Read the spaces. Raises a `Fault` if they cannot be used."""

    @abstractmethod
    def reset(self, seed: int | None) -> Frame: ...

    def reset_with_options(self, seed: int | None) -> Frame:
        return self.reset(seed)

    def reset_rows(self, rows: list[int]) -> Frame:
        raise NotImplementedError

    @abstractmethod
    def step(self, action: Any) -> Frame: ...

    @abstractmethod
    def judge(self, frames: Column) -> Iterator[Fault]:
        """The contract, over the snapshots of a batch of frames."""

    def mask(self) -> Any:
        return None

    def chooser(self, player: Player) -> Callable[[], Any]:
        """For the episode that has just begun."""
        return partial(self.choose, player)

    def choose(self, player: Player) -> Any:
        mask = self.mask()
        if mask is not None and not self.rows and forbids_all(mask):
            message = "the action mask forbids every action, but the episode has not ended"
            raise Fault(
                "ENV-6",
                "no-legal-action",
                message,
                soft=True,
                check=self.is_over if "reward" in self.frame else "",
                fix="End the episode here.",
            )
        return player.pick(self.frame.get("agent"), self.dial, mask)

    def allows(self, action: Any) -> bool:
        mask = self.mask()
        if mask is None:
            return True
        return self.dial.allows(action, mask) and bool(self.rows or not forbids_all(mask))

    def consult(self, policy: Callable[..., Any]) -> Any:
        """The policy gets a copy, so that it cannot be the one that changes a returned value."""
        return policy(copy.deepcopy(self.frame["observation"]))

    def coerce(self, given: Any) -> Any:
        return self.dial.coerce(given)

    def reset_source(self, arguments: str, seed: object) -> str:
        """This and the next five give a replay script's lines, which set a frame's variables."""
        return f"observation, info = env.reset({arguments})"

    def reset_rows_source(self, rows: list[int]) -> str:
        raise NotImplementedError

    def action_source(self, action: Any) -> str:
        return literal(action)

    def step_source(self, before: str) -> str:
        """`before` is a line to run once the env's argument is ready."""
        return f"{before}observation, reward, terminated, truncated, info = env.step(action)"

    def seed_generators_source(self, seed: int) -> str:
        return f"seed_generators([{', '.join(self.generators())}], {seed})"

    def snapshot_source(self, code: str) -> str:
        return f"copy.deepcopy({code})"

    def transition(self, before: Frame, after: Frame) -> dict[str, Any]:
        """Two frames as a training stack's row."""
        outcome = (after[key] for key in ("observation", "reward", "terminated", "truncated"))
        return routes.transition(before["observation"], *outcome)

    def tap(self) -> None:  # noqa: B027
        """Make ready for `for_playback`."""

    def for_playback(self, frame: Frame) -> Frame:
        return {key: value for key, value in frame.items() if key != "info"}

    def stand_in(self, lane: routes.Lane) -> Callable[[], Any]:
        from ..routes.stand_ins import GymnasiumStandIn

        return partial(GymnasiumStandIn, self.env.observation_space, self.env.action_space, lane)

    def action_words(self, action: Any) -> str:
        if isinstance(action, dict):
            return "{" + ", ".join(f"{k}: {self.action_words(v)}" for k, v in action.items()) + "}"
        return show(action)

    def is_its_own(self, path: Path) -> bool:
        """Whether a frame's value is one that rows must keep apart."""
        return bool(path[0] != "info")

    def label(self, path: Path) -> str:
        """A key path without what varies between runs: positions, and agents."""
        return dotted(tuple(key for key in path if not isinstance(key, int)))

    @property
    def nondeterministic(self) -> bool:
        return False

    @property
    def render_mode(self) -> str | None:
        return getattr(self.env, "render_mode", None)

    @property
    def render_modes(self) -> Sequence[str]:
        return getattr(self.env, "metadata", {}).get("render_modes") or ()

    def render(self, _: None) -> Frame:
        return {"picture": self.env.render()}

    def look(self, _: None) -> Frame:
        """What else the env offers to be asked at any time."""
        return {}

    def look_source(self) -> str:
        return "pass"

    def copy(self, how: str) -> Frame:
        env = self.env
        # A copy that fails halfway would close the original's pipes and files as it is freed.
        cloudpickle.dumps(env)
        self.env = copy.deepcopy(env) if how == "deepcopy" else pickle.loads(pickle.dumps(env))
        self.originals.append(env)
        return {}

    def close(self, _: None = None) -> Frame:
        self.over = True
        self.env.close()
        return {}

    def generators(self, *, refresh: bool = False) -> dict[str, Any]:
        if refresh or self._generators is None:
            self._generators = generators_of(self.env)
        return self._generators

    def seed_generators(self, seed: int) -> Frame:
        seed_generators(list(self.generators().values()), seed)
        return {}

    def _began(self, frame: Frame) -> Frame:
        self.over, self.frame, self._generators = False, frame, None
        return frame

    def _lend(self, name: str, argument: Any) -> Any:
        """A copy for the env, which is watched for changes."""
        if type(argument) in ATOMS:
            return argument
        given = argument.copy() if type(argument) is np.ndarray else _copied(argument)
        self.loan = (name,), given, freeze(given)
        return given

    def _mask_in(self, dial: Dial, tree: Mapping[str, Any]) -> Any:
        if found := dial.maskable and find_mask(dial, tree, self.not_masks):
            self.mask_names.add(found[0])
            return found[1]
        return None


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    return value if type(value) in ATOMS else copy.deepcopy(value)


def is_set(flag: Any) -> bool:
    """Whatever its type, which is judged elsewhere."""
    return bool(flag) if type(flag) in ATOMS else bool(np.any(np.asarray(flag)))


def unexpected_return(result: Any, method: str, names: str) -> Fault:
    size = names.count(",") + 1
    got = f"{len(result)} values" if isinstance(result, tuple) else show(result)
    return Fault(
        "ENV-1", f"returns:{method}", f"{method} returned {got}, not a tuple of {size}: {names}"
    )
