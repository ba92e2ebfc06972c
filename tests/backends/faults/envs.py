from .registry import around, fault


@fault("torchrl", "STEP-2", "parallel-nobuffers-box and not transformed", "diverged:observation")
def parallel_env_swaps_actions():
    from torchrl.envs import ParallelEnv

    @around(ParallelEnv, "_step")
    def _(step, env, data):
        return step(env, data.copy().set("action", data["action"].flip(0)))


@fault("torchrl", "STEP-1", "serial-buffers-box and not transformed", "wrong-dtype")
def serial_env_widens_observations():
    from torchrl.envs import SerialEnv

    @around(SerialEnv, "_step")
    def _(step, env, data):
        output = step(env, data)
        return output.set("observation", output["observation"].double())


@fault("torchrl", "ASYNC-4", "async-pool-thread", "swapped:observation")
def pool_misnumbers_results():
    from tensordict import NonTensorStack
    from torchrl.envs import ThreadingAsyncEnvPool

    @around(ThreadingAsyncEnvPool, "async_step_recv")
    def _(receive, pool, **options):
        results = receive(pool, **options)
        return results.set(
            "env_index", NonTensorStack(*((n + 1) % 4 for n in results["env_index"]))
        )


@fault("tianshou", "STEP-1", "shmem-box", "stale:observation")
def shared_memory_keeps_the_reset_observation():
    from tianshou.env.worker.subproc import ShArray

    @around(ShArray, "save")
    def _(save, memory, observation):
        if observation[2] == 0:
            save(memory, observation)


@fault("tianshou", "ASYNC-1", "async-subproc-in-flight-1", "stale:observation")
def reset_ignores_steps_in_flight():
    from tianshou.env import BaseVectorEnv

    BaseVectorEnv._assert_id = lambda env, ids: None


@fault("gymnasium", "END-1", "pipe-same-step-different-box", "restarted:observation")
def async_env_loses_final_observations():
    from gymnasium.vector import AsyncVectorEnv

    @around(AsyncVectorEnv, "step_wait")
    def _(wait, env):
        *results, infos = wait(env)
        return *results, {key: value for key, value in infos.items() if "final_obs" not in key}


@fault("sb3", "SEED-5", "subproc", "restarted:stream")
def vec_env_keeps_its_seeds():
    from stable_baselines3.common.vec_env import VecEnv

    VecEnv._reset_seeds = lambda env: None
