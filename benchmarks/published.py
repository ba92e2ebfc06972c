"""Certify published envs. Usage: python -m benchmarks.published [NAME ...]

Their packages are installed beside the environment, since VMAS brings the old `gym`.
"""

import importlib
import sys
import tempfile
from functools import partial

from tests.backends.releases import installed
from tests.harness import command, environment

from .measuring import timed

PINS = """
ale-py==0.12.1 box2d==2.3.10 etils==1.15.0 flappy-bird-gymnasium==0.4.0 glfw==2.11.1 gym==0.26.2
gym-anytrading==2.0.0 gym-notices==0.1.0 highway-env==1.12.2 imageio==2.39.0
importlib-resources==7.1.0 minigrid==3.4.0 mo-gymnasium==1.3.3 mpe2==1.2.0 mujoco==4.2.0
mujoco-core==4.2.0 pygame-ce==2.5.9 pyglet==1.5.27 pymoo==0.6.2 pyopengl==4.0.0 rlcard==1.2.0
scipy==1.17.1 termcolor==3.4.0 vmas==1.5.2 zipp==4.1.2
"""
REGISTERED = """
CartPole-v1 MountainCar-v0 MountainCarContinuous-v0 Pendulum-v1 Acrobot-v1 FrozenLake-v1 Taxi-v4
CliffWalking-v1 Blackjack-v1 LunarLander-v3 BipedalWalker-v3 HalfCheetah-v5 Hopper-v5 Reacher-v5
Ant-v5 ale_py:ALE/Pong-v5 ale_py:ALE/Breakout-v5 minigrid:MiniGrid-DoorKey-5x5-v0
minigrid:MiniGrid-Dynamic-Obstacles-5x5-v0 minigrid:MiniGrid-MultiRoom-N2-S4-v0
minigrid:BabyAI-GoToLocal-v0 mo_gymnasium:minecart-v0 mo_gymnasium:breakable-bottles-v0
mo_gymnasium:deep-sea-treasure-v0 mo_gymnasium:resource-gathering-v0 mo_gymnasium:fishwood-v0
mo_gymnasium:four-room-v0 mo_gymnasium:fruit-tree-v0 mo_gymnasium:water-reservoir-v0
flappy_bird_gymnasium:FlappyBird-v0 gym_anytrading:stocks-v0 highway_env:highway-fast-v0
mpe2.simple_spread_v4:parallel_env mpe2.simple_tag_v4:env mpe2.simple_crypto_v3:parallel_env
mpe2.simple_world_comm_v3:env pettingzoo.classic.tictactoe_v3:env
pettingzoo.classic.connect_four_v3:env pettingzoo.classic.leduc_holdem_v4:env
torchrl.envs:PendulumEnv torchrl.envs:TicTacToeEnv benchmarks.published:simple_crypto
"""


def simple_crypto():
    return importlib.import_module("torchrl.envs").VmasEnv(
        "simple_crypto", num_envs=3, max_steps=25
    )


if __name__ == "__main__":
    env = environment(installed("published-envs", PINS.split()))
    for target in sys.argv[1:] or REGISTERED.split():
        with tempfile.TemporaryDirectory() as folder:
            certify = partial(command, env=env)
            seconds, run = timed(certify, folder, "certify", target, "--report=report.json")
        (certificate,) = run.report["certificates"] if run.report else [{"findings": []}]
        found = (f"{f['outcome']} {f['rule']} {f['signature']}" for f in certificate["findings"])
        print(
            "", target, run.status, f"{seconds:.0f} s", "; ".join(found), "", sep=" | ", flush=True
        )
