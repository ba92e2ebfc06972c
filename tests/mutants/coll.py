from contextlib import suppress

import numpy as np

from rlconform_reference import BackgroundCollector, Collector, RingBuffer

from . import mutant

LOCAL = "collector-local"


@mutant("COLL-1", "wrong:info.tag", LOCAL)
class DropsTheResetInfo(Collector):
    def begin(self, first):
        super().begin(first | {"info.tag": np.zeros(first.size, int)})


@mutant("COLL-1", "wrong:policy-input", LOCAL)
class ShowsThePolicyZerosAfterAReset(Collector):
    def act(self, envs):
        real = dict(self.current)
        for env in envs:
            if not self.rewards[env]:
                self.current[env] = real[env] | {"observation": 0 * real[env]["observation"]}
        action = super().act(envs)
        self.current = real
        return action


@mutant("COLL-2", "wrong:action", LOCAL)
class StoresActionsInTheEnvsScale(Collector):
    def advance(self, env, result):
        transition = super().advance(env, result)
        return transition | {"action": self.env_action(transition["action"])}


@mutant("COLL-3", "shared:trajectory", LOCAL)
class RestartsIdsOnReset(Collector):
    def reset(self):
        self.trajectory_ids = iter(range(10_000))
        super().reset()


@mutant("COLL-3", "split:trajectory", LOCAL)
class NewIdsEachBatch(Collector):
    def run(self):
        for env, current in self.current.items():
            current["trajectory"] = self.new_trajectory(env)
        return super().run()


@mutant("COLL-4", "stale:weights", LOCAL)
class TakesTheFirstUpdateOnly(Collector):
    def set_weights(self, weights):
        self.weights = self.weights or weights


@mutant("COLL-5", "lost:row", LOCAL)
class DropsTheLastStep(Collector):
    def run(self):
        return super().run().at(np.s_[:, :-1])


@mutant("COLL-5", "reordered:row", LOCAL)
class DeliversBackwards(Collector):
    def run(self):
        return super().run().at(np.s_[:, ::-1])


@mutant("COLL-5", "wrong-count", LOCAL)
class CollectsAStepMore(Collector):
    def __init__(self, env, policy, steps, **options):
        super().__init__(env, policy, steps + 1, **options)


@mutant("COLL-6", "doubled:row", LOCAL)
class WritesEachBatchTwice(Collector):
    def collect(self):
        batch = self.run()
        self.buffer.extend(batch)
        self.buffer.extend(batch)


@mutant("COLL-6", "blank:observation", LOCAL)
class AdvancesWithoutWriting(RingBuffer):
    def put(self, target, index, values):
        pass


@mutant("COLL-7", "late-refusal", LOCAL)
class RefusesOneStepAfterWritingIt(RingBuffer):
    def extend(self, rows):
        super().extend(rows)
        if self.lanes and rows.shape[1] == 1:
            raise ValueError("the index does not fit the lanes")


@mutant("COLL-7", "raises:AttributeError@extend", LOCAL)
class CrashesInPlaceOfRefusing(RingBuffer):
    def extend(self, rows):
        super().extend(rows.squeeze() if self.lanes and rows.shape[1] == 1 else rows)


@mutant("COLL-8", "silent-failure", LOCAL)
class SwallowsTheFailure(BackgroundCollector):
    def work(self):
        with suppress(Exception):
            super().work()


@mutant("COLL-8", "still-running", LOCAL)
class NeverStops(BackgroundCollector):
    def stop(self):
        pass


@mutant("COLL-10", "wrong:policy-state", LOCAL)
class KeepsTheStateAcrossEpisodes(Collector):
    def begin(self, first):
        states = {env: row["state"] for env, row in self.current.items() if "state" in row}
        super().begin(first)
        for env, state in states.items():
            self.current[env]["state"] = state


@mutant("COLL-10", "diverged:observation", LOCAL)
class StoresTheFirstActionComponent(Collector):
    def advance(self, env, result):
        transition = super().advance(env, result)
        return transition | {"action": np.ravel(transition["action"])[0]}


@mutant("COLL-3", "shared:trajectory", LOCAL)
class KeepsIdsWhenResetEachBatch(Collector):
    def reset(self):
        ids = {env: row["trajectory"] for env, row in self.current.items()}
        super().reset()
        for env, trajectory in ids.items():
            self.current[env]["trajectory"] = trajectory


@mutant("COLL-5", "not-reset", LOCAL)
class ResetsOnlyOnce(Collector):
    def reset(self):
        if not self.current:
            super().reset()


@mutant("END-1", "restarted:observation", LOCAL)
class DeliversTheResetObservationAsTheLast(Collector):
    def record(self, results):
        transitions = super().record(results)
        following = [self.current[env]["observation"] for env in results["env"]]
        return transitions | {"next_observation": np.stack(following)}


@mutant("END-3", "wrong:terminated", LOCAL)
class TakesEveryEndForATermination(Collector):
    def advance(self, env, result):
        ended = result["terminated"] | result["truncated"]
        return super().advance(env, result) | {"terminated": ended}


@mutant("END-5", "wrong:truncated", LOCAL)
class CutErasesTheRealEnds(Collector):
    def cut(self, batch):
        return super().cut(batch | {"truncated": np.zeros(batch.shape, bool)})


@mutant("END-5", "unmarked:cut", LOCAL)
class CutsTheLastSubEnvOnly(Collector):
    def cut(self, batch):
        truncated = batch["truncated"].copy()
        truncated[-1, -1] = True
        return batch | {"truncated": truncated}


@mutant("END-5", "wrong:terminated", LOCAL)
class CutTerminates(Collector):
    def cut(self, batch):
        batch = super().cut(batch)
        batch["terminated"][:, -1] = True
        return batch


@mutant("RESET-2", "restarted:observation", LOCAL)
class ResetsAllWhenOneFinishes(Collector):
    def record(self, results):
        transitions = super().record(results)
        if np.any(results["terminated"]):
            self.reset()
        return transitions


@mutant("ALIAS-1", "overwritten:batch", LOCAL)
class RefillsOneBatch(Collector):
    def run(self):
        fresh = super().run()
        batch = vars(self).setdefault("batch", fresh)
        for key, column in fresh.columns.items():
            batch[key][...] = column
        return batch


@mutant("LIFE-3", "left:env", LOCAL)
class ClosesNoEnv(Collector):
    def close(self):
        pass


@mutant("LIFE-5", "silent-failure", LOCAL)
class DeliversTheLastBatchAgainAfterAFailure(Collector):
    def run(self):
        with suppress(Exception):
            self.batch = super().run()
        return self.batch
