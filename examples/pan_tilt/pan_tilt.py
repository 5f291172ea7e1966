"""A pan-tilt head follows a ball that swings before it. Metres, radians and seconds.

The head is behind ros2_control, and a tracker publishes the ball's place. The one file serves the
twin, Gazebo and the real head:

    hbrl train pan_tilt.py
    hbrl up pan_tilt.py
    hbrl up pan_tilt.py backend:=hardware
"""

import math
from collections import namedtuple

import numpy as np

import hbrl

Observation = namedtuple("Observation", "pan tilt bearing elevation")
Command = namedtuple("Command", "pan tilt")

PAN, TILT, SWING, SWING_SPEED = range(4)
MAX_SPEED, HEAD_HEIGHT = 2.0, 1.0
DISTANCE, CEILING, CORD = 1.5, 2.0, 1.2  # of the ball, as in ball.sdf


class Constants(hbrl.Constants):
    gain: float = hbrl.tunable(0.3, 0.1, 2.0)
    close: float = hbrl.tunable(0.1, 0.0, 0.3)
    far: float = hbrl.tunable(0.4, 0.05, 1.0)


def look(pan, tilt, x, y, z):
    """Observe a ball at a place. The twin and the robot share this."""
    return Observation(pan, tilt, math.atan2(y, x), math.atan2(z - HEAD_HEIGHT, math.hypot(x, y)))


def error(o):
    return math.hypot(o.bearing - o.pan, o.elevation - o.tilt)


def reset(random, c):
    pan, tilt = hbrl.uniform(random, -0.8, 0.8), hbrl.uniform(random, -0.3, 0.3)
    return np.array([pan, tilt, hbrl.uniform(random, -0.9, 0.9), 0.0])


def observe(state, robot, c):
    y, z = CORD * math.sin(state[SWING]), CEILING - CORD * math.cos(state[SWING])
    return look(state[PAN], state[TILT], DISTANCE, y, z)


def step(state, commands, random, c):
    for joint in (PAN, TILT):
        most = MAX_SPEED * c.dt
        state[joint] += min(max(commands[0, joint] - state[joint], -most), most)
    for _ in range(5):
        state[SWING_SPEED] -= c.dt / 5 * 9.8 / CORD * math.sin(state[SWING])
        state[SWING] += c.dt / 5 * state[SWING_SPEED]


def reward(before, command, after, tick, c):
    """Keep the ball in the middle of the view, and spare the motors."""
    moved = math.hypot(after.pan - before.pan, after.tilt - before.tilt)
    return c.dt * math.exp(-((error(after) / 0.1) ** 2)) - 0.1 * moved


def stay(o, c):
    return Command(o.pan, o.tilt)


def rest(o, c):
    """When the ball is within close of the gaze, stay."""
    return stay(o, c) if error(o) < c.close else None


def wait(o, c):
    """When the ball is over far from the gaze, look ahead, where it will pass."""
    return Command(0.0, 0.0) if error(o) > c.far else None


def follow(o, c):
    """Always, turn gain times the way to the ball."""
    return Command(o.pan + c.gain * (o.bearing - o.pan), o.tilt + c.gain * (o.elevation - o.tilt))


def sense(readings, c):
    ball = readings["ball"].pose.pose.position
    return look(*readings.positions, ball.x, ball.y, ball.z)


def place(state, c):
    return {"pan": state[PAN], "tilt": state[TILT], "swing": state[SWING]}


ROBOT = hbrl.Robot(
    readings={"ball": "nav_msgs/Odometry"},
    sense=sense,
    command=hbrl.JointPositionCommand(
        "head_controller/commands",
        [
            hbrl.Joint("pan", MAX_SPEED, travel=(-1.5, 1.5)),
            hbrl.Joint("tilt", MAX_SPEED, travel=(-0.7, 0.7)),
        ],
    ),
    model="head.urdf",
    world="ball.sdf",
    place=place,
)

TASK = hbrl.Task(
    constants=Constants(ticks=80, dt=0.05),
    observation=Observation,
    command=Command,
    reset=reset,
    observe=observe,
    step=step,
    reward=reward,
    behaviors=[rest, wait, follow],
    idle=stay,
    robot=ROBOT,
)
