"""END and RESET faults of vector envs."""

from rlconform_reference import VectorEnv
from rlconform_reference.sub_env import SubEnv

from . import mutant


def _is_end(rest):
    return rest["terminated"] or rest["truncated"]


@mutant("END-1", "restarted:observation", "local")
class ReturnsTheResetObservationAtAnEnd(SubEnv):
    def step(self, action, state):
        observation, rest = super().step(action, state)
        return self.reset()[0] if _is_end(rest) else observation, rest


@mutant("END-1", "wrong:info", "local")
class DropsTheLastInfo(SubEnv):
    def step(self, action, state):
        observation, rest = super().step(action, state)
        if _is_end(rest):
            del rest["next_info.tag"]
        return observation, rest


@mutant("END-1", "wrong:declaration", "local")
class DeclaresAnotherAutoreset(VectorEnv):
    def declare(self):
        return super().declare() | {"autoreset": "next-step"}


@mutant("END-3", "wrong:truncated", "local")
class LetsTerminationHideTruncation(SubEnv):
    def step(self, action, state):
        observation, rest = super().step(action, state)
        return observation, rest | {"truncated": rest["truncated"] and not rest["terminated"]}


@mutant("END-7", "wrong:truncated", "local")
class MissesAnEndThatFollowsAnEnd(SubEnv):
    ended = False

    def step(self, action, state):
        observation, rest = super().step(action, state)
        missed, self.ended = self.ended, _is_end(rest)
        return observation, rest | ({"terminated": False, "truncated": False} if missed else {})


@mutant("RESET-1", "restarted:observation", "local")
class KeepsAPendingAutoreset(VectorEnv):
    autoreset = "next-step"
    pending = False

    def step(self, action, envs=None, state=None):
        if self.pending:
            first = self.reset().renamed("observation", "next_observation")
            result = first | dict.fromkeys(["reward", "terminated", "truncated"], action * 0)
        else:
            result = super().step(action, envs, state)
        self.pending = result["terminated"].all()
        return result


@mutant("RESET-2", "restarted:observation", "local")
class ResetsAllWhenOneEnds(VectorEnv):
    def reset(self, envs=None):
        return super().reset().at(list(self.chosen(envs)))


@mutant("RESET-4", "missing-key", "pipe")
class LeavesUntouchedRowsEmpty(VectorEnv):
    def masked_reset(self, envs, *, mask_only=False):
        rows = super().masked_reset(envs)
        return [row if env in envs else {} for env, row in enumerate(rows)]


@mutant("RESET-4", "swapped:observation", "local")
class SortsTheChosenRows(VectorEnv):
    def reset(self, envs=None):
        return super().reset(sorted(self.chosen(envs)))


@mutant("RESET-5", "history", "local")
class SeedsOnlyOnce(VectorEnv):
    seeded = False

    def seeded_reset(self, seed):
        seeded, self.seeded = self.seeded, True
        return self.reset() if seeded else super().seeded_reset(seed)


@mutant("RESET-6", "wrong:options", "local")
class KeepsItsOptions(SubEnv):
    options = None

    def reset(self, options=None, **arguments):
        self.options = options or self.options
        return super().reset(options=self.options, **arguments)


@mutant("NEST-1", "wrong:info", "local")
class SkipsEmptyInfos(VectorEnv):
    def info(self, env, of):
        infos = [VectorEnv.info(self, number, of) for number in range(len(self))]
        return sorted(infos, key=lambda info: not info)[env]


@mutant("NEST-2", "wrong:info", "local")
class TakesInfoKeysFromTheFirst(VectorEnv):
    def info(self, env, of):
        first = super().info(0, of)
        return {key: value for key, value in super().info(env, of).items() if key in first}


@mutant("NEST-3", "wrong:reward", "local")
class TakesTheRewardTypeFromTheFirst(VectorEnv):
    def step(self, action, envs=None, state=None):
        result = super().step(action, envs, state)
        return result | {"reward": result["reward"].astype(type(self.reported[0]["reward"]))}
