from .registry import around, fault


@fault("sb3", "END-2", "vec-extract/apart", "untransformed:final-observation")
def extraction_leaves_the_terminal_observation():
    from stable_baselines3.common.vec_env import VecExtractDictObs

    @around(VecExtractDictObs, "step_wait")
    def _(step_wait, env):
        observation, *rest = env.venv.step_wait()
        return observation[env.key], *rest


@fault("gymnasium", "WRAP-1", "vector-statistics-next-step-uneven", "wrong:episode")
def episode_length_counts_the_filler_step():
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    @around(RecordEpisodeStatistics, "step")
    def _(step, env, actions):
        filler, result = env.prev_dones, step(env, actions)
        env.episode_lengths[filler] += 1
        return result


@fault("torchrl", "END-6", "batch-limit-groups", "wrong:group")
def step_limit_skips_agent_groups():
    from torchrl.envs import StepCounter

    StepCounter._propagate_to_nested_keys = lambda counter, data: None


@fault("tianshou", "WRAP-2", "vector-normalize-uneven", "wrong:observation")
def normaliser_counts_a_reset_twice():
    from tianshou.env import VectorEnvNormObs

    @around(VectorEnvNormObs, "reset")
    def _(reset, env, *arguments, **options):
        observation, info = reset(env, *arguments, **options)
        env.obs_rms.update(observation)
        return observation, info


@fault("sb3", "END-7", "vec-monitor/wrapped", "wrong:truncated")
def monitor_marks_running_steps_as_truncated():
    from stable_baselines3.common.vec_env import VecMonitor

    @around(VecMonitor, "step_wait")
    def _(step_wait, env):
        observation, reward, done, infos = step_wait(env)
        for info, ended in zip(infos, done, strict=True):
            info["TimeLimit.truncated"] |= not ended
        return observation, reward, done, infos


@fault("sb3", "NEST-4", "undone-dict", "wrong:observation")
def unnormalising_changes_the_callers_dict():
    from stable_baselines3.common.vec_env import VecNormalize

    @around(VecNormalize, "unnormalize_obs")
    def _(unnormalize, env, observation):
        observation.update(unnormalize(env, observation))
        return observation
