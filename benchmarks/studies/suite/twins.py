"""Compiled twins of three Gymnasium environments, which make a study of many seeds affordable.

A twin's state is the environment's, followed by the last reward and by whether it has ended.
"""

import math
from collections import namedtuple
from dataclasses import replace

import numpy as np

import hbrl

Command = namedtuple("Command", "action")


def twin_of(real, begin, move, sense):
    """Replace the world of a `gym_task`, and keep its behaviors and constants.

    Args:
        real: The task that runs the environment itself.
        begin: `begin(random)` gives a start state.
        move: `move(state, action)` takes a step, and gives its reward and whether it was the last.
        sense: `sense(state)` gives the environment's observation.
    """

    def step(state, commands, random, c):
        state[-2] = 0.0
        if not state[-1]:
            state[-2], state[-1] = move(state, commands[0, 0])

    return replace(
        real,
        command=Command,
        reset=lambda random, c: begin(random),
        observe=lambda state, robot, c: sense(state) + (state[-2], state[-1]),  # noqa: RUF005
        step=step,
        reward=lambda before, command, after, tick, c: after.reward,
        score=lambda state, tick, c: state[-2],
        compiles=True,
    )


def clip(value, limit):
    return min(max(value, -limit), limit)


def wrapped(angle):
    return (angle + math.pi) % (2.0 * math.pi) - math.pi


def begin_car(random):
    return np.array([hbrl.uniform(random, -0.6, -0.4), 0.0, 0.0, 0.0])


def move_car(state, action):
    speed = clip(state[1] + (0.001 * (action - 1.0) - 0.0025 * math.cos(3.0 * state[0])), 0.07)
    place = min(max(state[0] + speed, -1.2), 0.6)
    state[0], state[1] = place, 0.0 if place == -1.2 and speed < 0.0 else speed
    return -1.0, 1.0 * (place >= 0.5 and speed >= 0.0)


def sense_car(state):
    return state[0], state[1]


def begin_pendulum(random):
    return np.array(
        [hbrl.uniform(random, -math.pi, math.pi), hbrl.uniform(random, -1, 1), 0.0, 0.0]
    )


def move_pendulum(state, action):
    torque = clip(action, 2.0)
    cost = wrapped(state[0]) ** 2 + 0.1 * state[1] ** 2 + 0.001 * torque**2
    state[1] = clip(state[1] + 0.05 * (15.0 * math.sin(state[0]) + 3.0 * torque), 8.0)
    state[0] += 0.05 * state[1]
    return -cost, 0.0


def sense_pendulum(state):
    return math.cos(state[0]), math.sin(state[0]), state[1]


def begin_acrobot(random):
    state = np.zeros(6)
    for i in range(4):
        state[i] = hbrl.uniform(random, -0.1, 0.1)
    return state


def acrobot_rates(state, rates, lead, torque):
    """Return the rates of the two angles and spins, `lead` seconds along the given rates."""
    upper, elbow = state[0] + lead * rates[0], state[1] + lead * rates[1]
    spin, bend = state[2] + lead * rates[2], state[3] + lead * rates[3]
    cos, sin = math.cos(elbow), math.sin(elbow)
    inertia, coupling = 3.5 + cos, 1.25 + 0.5 * cos
    lower_load = 4.9 * math.sin(upper + elbow)
    load = 14.7 * math.sin(upper) + lower_load - sin * bend * (0.5 * bend + spin)
    push = torque + coupling / inertia * load - 0.5 * spin * spin * sin - lower_load
    bending = push / (1.25 - coupling * coupling / inertia)
    return spin, bend, -(coupling * bending + load) / inertia, bending


def move_acrobot(state, action):
    """Take one Runge-Kutta step of 0.2 s."""
    first = acrobot_rates(state, (0.0, 0.0, 0.0, 0.0), 0.0, action - 1.0)
    second = acrobot_rates(state, first, 0.1, action - 1.0)
    third = acrobot_rates(state, second, 0.1, action - 1.0)
    fourth = acrobot_rates(state, third, 0.2, action - 1.0)
    for i in range(4):
        state[i] += 0.2 / 6.0 * (first[i] + 2.0 * second[i] + 2.0 * third[i] + fourth[i])
    state[2], state[3] = clip(state[2], 4.0 * math.pi), clip(state[3], 9.0 * math.pi)
    ended = 1.0 * (-math.cos(state[0]) - math.cos(state[0] + state[1]) > 1.0)
    return ended - 1.0, ended


def sense_acrobot(state):
    if state[-1]:  # nobody looks any more, and most ticks come after the end
        return 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    upper, elbow = state[0], state[1]
    return math.cos(upper), math.sin(upper), math.cos(elbow), math.sin(elbow), state[2], state[3]


TWINS = {
    "MountainCar-v0": (begin_car, move_car, sense_car),
    "Pendulum-v1": (begin_pendulum, move_pendulum, sense_pendulum),
    "Acrobot-v1": (begin_acrobot, move_acrobot, sense_acrobot),
}


def largest_error(name, episodes=5):
    """Return the most by which one of a twin's steps differs from the environment's."""
    import gymnasium

    environment, (_, move, sense), largest = gymnasium.make(name), TWINS[name], 0.0
    environment.action_space.seed(0)
    for seed in range(episodes):
        environment.reset(seed=seed)
        ended = cut = False
        while not (ended or cut):
            state = np.array([*environment.unwrapped.state, 0.0, 0.0])
            action = environment.action_space.sample()
            seen, reward, ended, cut, _ = environment.step(action)
            own = *move(state, float(np.ravel(action)[0])), *sense(state)
            largest = max(largest, np.abs(np.subtract(own, [reward, ended, *seen])).max())
    return largest
