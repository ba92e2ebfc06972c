import os
from contextlib import suppress

from pytest_rlconform import Rows
from rlconform_reference import PipeWorker, VectorEnv, Worker

from . import mutant


@mutant("LIFE-1", "accepted", "local")
class DropsSpareActions(VectorEnv):
    def dispatch(self, action, envs, state):
        super().dispatch(action[: len(envs)], envs, state)


@mutant("LIFE-2", "hang", "async-pipe")
class WaitsForAFarewellThatNeverComes(PipeWorker):
    def close(self):
        while True:
            self.pipe.recv()


@mutant("LIFE-2", "left:process", "pipe")
class StopsClosingAtADeadWorker(VectorEnv):
    def close(self):
        self.apply(id, [len(self) - 1])
        super().close()


@mutant("LIFE-3", "left:env", "local")
class NeverClosesItsEnv(Worker):
    def close(self):
        pass


@mutant("LIFE-3", "left:connections", "pipe")
class KeepsItsEndOfThePipe(PipeWorker):
    def close(self):
        self.pipe.send(None)
        self.process.join()


@mutant("LIFE-3", "left:descriptors", "pipe")
class LeaksAFile(PipeWorker):
    def allocate(self, make):
        os.open(os.devnull, os.O_RDONLY)
        return {}


@mutant("LIFE-4", "closed", "local")
class ClosesWhenAHandleIsDropped(VectorEnv):
    def __del__(self):
        self.close()


@mutant("LIFE-5", "swallowed", "local")
class SwallowsErrors(VectorEnv):
    def step(self, action, envs=None, state=None):
        with suppress(Exception):
            return super().step(action, envs, state)
        return Rows.of([])


@mutant("LIFE-6", "raises:RuntimeError@step", "pipe")
class RefusesFinishedEnvsInOneMode(VectorEnv):
    def step(self, action, envs=None, state=None):
        if any(reported.get("terminated") for reported in self.reported):
            raise RuntimeError("reset first")
        return super().step(action, envs, state)
