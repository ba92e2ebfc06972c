from .registry import around, fault


@fault("envpool", "STEP-2", "cartpole-threads1 and reordered", "wrong-action")
def send_sorts_the_ids():
    import numpy as np
    from envpool.python.envpool import EnvPoolMixin

    @around(EnvPoolMixin, "send")
    def _(send, pool, action, env_id=None):
        send(pool, action, None if env_id is None else np.sort(env_id))
