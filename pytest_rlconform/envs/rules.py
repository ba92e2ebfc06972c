"""The ENV family: what each rule demands, what breaking it does to training, and the usual fix."""

from dataclasses import dataclass

from ..core.rules import Level, Rule

ABOUT = "A user's own env, checked by [`rlconform certify`](certify.md) or `--rl-env`."


@dataclass(frozen=True)
class EnvRule(Rule):
    harm: str
    fix: str


ENV_RULES: dict[str, EnvRule] = {}


def _declare(
    number: int, sentence: str, *, harm: str, fix: str, notes: str = "", level: Level = "must"
) -> None:
    ENV_RULES[f"ENV-{number}"] = EnvRule(f"ENV-{number}", level, sentence, notes, harm, fix)


_declare(
    1,
    "The env declares its spaces, and reset and step take and return what its API says.",
    harm="Wrappers, vector envs and learners crash, or read one value as another.",
    fix="In Gymnasium, reset(*, seed=None, options=None) returns (observation, info), and step "
    "returns (observation, reward, terminated, truncated, info).",
)
_declare(
    2,
    "Every observation has the declared keys, type, shape and dtype.",
    notes="A dtype that casts safely to the declared one only warns, except in TorchRL.",
    harm="Buffers are allocated from the declaration, so they cast, broadcast or drop the data.",
    fix="Build the observation in one place, with the declared dtype and shape, or correct the "
    "declaration.",
)
_declare(
    3,
    "Every observation lies within its declared bounds, the first and the last included.",
    harm="Scaling, one-hot encoding and lookup tables trust the bounds, and go wrong or crash.",
    fix="Clip the value, end the episode before it leaves the range, or widen the declaration.",
)
_declare(
    4,
    "A reward is one real number, or has the declared reward space or spec.",
    notes="A goal env's `compute_reward` agrees with it, also on a batch.",
    harm="Returns and advantages broadcast to the wrong shape, or are computed from other values.",
    fix="Return float(reward), or declare the reward's space.",
)
_declare(
    5,
    "Observations and rewards are finite.",
    notes="An infinite observation that its space allows only warns.",
    harm="One NaN or infinity spreads through the loss to every weight.",
    fix="Guard the division, logarithm or root that this action or state reaches.",
)
_declare(
    6,
    "End flags are booleans, and agree with each other.",
    notes="In TorchRL, `done` is `terminated` or `truncated`. Blocked if no episode ended.",
    harm="Episodes run past their end, or values are bootstrapped across one.",
    fix="Return booleans. In TorchRL, set done = terminated | truncated.",
)
_declare(
    7,
    "Every live agent gets its data, and a finished agent leaves for good.",
    harm="Agents lose their last transition or their rewards, or act after their end.",
    fix="Give data to each agent that was live before the step, then drop the finished from "
    "env.agents.",
)
_declare(
    8,
    "No legal call raises.",
    notes="An action is legal if it is in the action space and no mask forbids it.",
    harm="Training stops as soon as exploration finds this action.",
    fix="Give the action a meaning in this state, or forbid it with an action_mask.",
)
_declare(
    9,
    "No legal call hangs or kills the process.",
    harm="Training stalls or dies without a message.",
    fix="Bound the loop or wait at this line, or check what it hands to native code.",
)
_declare(
    10,
    "A seed fixes whole episodes, seed 0 included, on a fresh env and on a used one.",
    notes="A difference in `info` alone, or of rounding size, only warns.",
    harm="No run can be repeated, and evaluations on the same seeds are not comparable.",
    fix="Draw everything from a generator that the seed sets: in Gymnasium call "
    "super().reset(seed=seed) and use self.np_random.",
)
_declare(
    11,
    "A seed gives the same episodes in another process, with another hash seed.",
    harm="Workers, restarts and colleagues each get a different env from the same seed.",
    fix="Sort a set before iterating over it, and do not use hash(), id() or draws made on import.",
)
_declare(
    12,
    "An unseeded reset continues the random stream: it neither restarts it nor leaves it.",
    harm="Training seeds once, so it sees one episode for ever, or cannot be repeated.",
    fix="Touch the generator only if seed is not None.",
)
_declare(
    13,
    "Global random generators have no influence on episodes.",
    notes="TorchRL's tutorial seeds torch's global generator in `_set_seed`, so that only warns.",
    harm="The learner's own draws, and those of other envs, change the episodes.",
    fix="Replace np.random.*, random.* and torch's default generator by one that the env owns.",
)
_declare(
    14,
    "Nothing survives a reset, at an episode's end or in mid-episode.",
    harm="An episode depends on earlier ones in a way that the agent cannot see.",
    fix="In reset, set every attribute that step changes, and copy any template for it.",
)
_declare(
    15,
    "Two instances do not affect each other.",
    harm="The sub-envs of a vector env, or the training and evaluation envs, corrupt each other.",
    fix="Move class attributes, module globals and mutable default arguments into __init__.",
)
_declare(
    16,
    "The rows of a batch do not affect each other.",
    notes="Rows may share a random generator.",
    harm="Each row's transitions depend on other rows' actions, so credit goes to the wrong ones.",
    fix="Look for a reduction, an index or a condition that spans the batch dimension.",
)
_declare(
    17,
    "A partial reset restarts its rows, and touches no other.",
    harm="Whenever one row ends, others jump in mid-episode with no flag to say so.",
    fix="Apply the reset mask to every piece of state, hidden state and step counters included. "
    "If it is applied, look for a reduction over the batch in the step.",
)
_declare(
    18,
    "Rendering returns what its mode says, and does not change the episode.",
    level="should",
    harm="Recorded videos and rendered evaluations show another episode than the one trained on.",
    fix="Let render only read the state, and give it its own generator.",
)
_declare(
    19,
    "Nothing that the env has returned changes later.",
    notes="An AEC env's `info` only warns, since it is the env's own attribute.",
    harm="Stored transitions are overwritten, so an observation equals its next observation.",
    fix="Return a copy of the array, list or dict that the env goes on using.",
)
_declare(
    20,
    "The env changes no argument.",
    notes="Fails in TorchRL, where the input is the stored transition, and warns elsewhere.",
    harm="The learner stores the changed action or observation, not the one that was used.",
    fix="Compute into a new array: x = x * k, not x *= k.",
)
_declare(
    21,
    "A copy of the env, by deepcopy or pickle, carries on like the original.",
    level="should",
    notes="`EzPickle` builds a new env by design.",
    harm="Tree search and checkpoints go on from another state.",
    fix="Keep the state in __getstate__, unless the env is never copied in mid-episode.",
)
_declare(
    22,
    "The env keeps the conventions that its library's own checker asks for.",
    level="should",
    harm="The library's checker, and tools that rely on the convention, reject the env.",
    fix="Follow the convention named in the message.",
)
_declare(
    23,
    "Recorded actions replay identically through vector envs, collectors and buffers.",
    notes="Warns for the env's own library, and fails for a backend that you name.",
    harm="The learner is trained on other data than the env produced.",
    fix="Make the env work when it is built in a worker and reset more than once.",
)
