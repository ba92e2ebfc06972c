"""CartPole's equations, which judge a pool as a probe's stamps judge other pipelines.

A state is the cart's position and speed, and the pole's angle and angular speed.
"""

import math

import numpy as np

from .rows import Array

START_RANGE = 0.05
_BOUNDS = np.array([2.4, math.inf, math.radians(12), math.inf])
_GRAVITY, _FORCE, _SECONDS = 9.8, 10.0, 0.02
_MASS, _POLE_MASS, _HALF_LENGTH = 1.1, 0.1, 0.5


def advanced(state: Array, action: int) -> Array:
    """One Euler step, pushed to the right by action 1 and to the left by 0."""
    _, speed, angle, spin = map(float, state)
    sin, cos = math.sin(angle), math.cos(angle)
    lever = _POLE_MASS * _HALF_LENGTH / _MASS
    push = (_FORCE if action else -_FORCE) / _MASS + lever * spin**2 * sin
    turn = (_GRAVITY * sin - cos * push) / (4 / 3 * _HALF_LENGTH - lever * cos**2)
    rates = np.array([speed, push - lever * turn * cos, spin, turn])
    return np.asarray(state + _SECONDS * rates)


def overshoot(state: Array) -> float:
    """Positive once the pole has fallen or the cart has left the track."""
    return float(np.max(np.abs(state) - _BOUNDS))
