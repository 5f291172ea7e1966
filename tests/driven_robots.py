"""Robots that someone drives by joystick, in continuous time, and the bags that they leave.

They share no code with the twins. Messages are (topic, type, nanoseconds, bytes).
"""

import math
import struct
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bags import numbers_message
from hbrl.bags.messages import standard_types

START = 1_800_000_000
ODOMETRY, TWIST = "nav_msgs/msg/Odometry", "geometry_msgs/msg/Twist"
SCAN = "sensor_msgs/msg/LaserScan"
STEP = 0.001
_CDR = b"\0\1\0\0"


def header(seconds):
    """Return the 16 bytes of a header whose frame is `map`."""
    return struct.pack("<iII4s", *divmod(round(1e9 * seconds), 10**9), 4, b"map")


def at(seconds):
    return START * 10**9 + round(1e9 * seconds)


def joystick(random, seconds, tops, hertz=20):
    """Return times and a stick's axes, which are held, moved and let go."""
    times = np.arange(0, seconds, 1 / hertz) + random.uniform(0, 1 / hertz)
    axes = []
    for low, high in tops:
        moves = np.cumsum(random.uniform(0.7, 3.0, int(seconds) * 2))
        held = random.uniform(low, high, len(moves) + 1) * (random.random(len(moves) + 1) < 0.75)
        axes.append(held[np.searchsorted(moves, times)])
    return times, np.array(axes).T


def followed(times, commands, seconds, delay, lag):
    """Return at each millisecond the commands of `delay` ago, through a first-order lag."""
    from scipy.signal import lfilter

    places = np.searchsorted(times, np.arange(0, seconds, STEP) - STEP / 2 - delay)
    kept = math.exp(-STEP / lag) if lag else 0.0
    return lfilter([1 - kept], [1, -kept], np.vstack([0 * commands[0], commands])[places], axis=0)


@dataclass
class Base:
    delay: float = 0.25
    lag: float = 0.3
    speed_gain: float = 0.8
    turn_gain: float = 1.2

    def messages(self, seed, seconds, hertz=30, noise=0.01, tops=((-0.2, 0.7), (-1.5, 1.5)), **how):
        """Drive. `stamp` maps true seconds to the robot's clock, and `loss` drops messages."""
        random, stamp = np.random.default_rng(seed), how.get("stamp", lambda x: START + x)
        times, commands = joystick(random, seconds, tops)
        gains = self.speed_gain, self.turn_gain
        speeds = gains * followed(times, commands, seconds, self.delay, self.lag)
        if most := STEP * how.get("turn_acceleration", 0):
            speeds[:, 1] = list(
                accumulate(speeds[:, 1], lambda a, b: min(max(b, a - most), a + most))
            )
        heading = np.cumsum(speeds[:, 1]) * STEP
        place = 2 + 2j + np.cumsum(speeds[:, 0] * np.exp(1j * heading)) * STEP
        found = [
            ("/cmd_vel", TWIST, at(time), _CDR + struct.pack("<6d", speed, 0, 0, 0, 0, turn))
            for time, (speed, turn) in zip(times, commands.tolist(), strict=True)
        ]
        for time in np.arange(0.5, seconds - 0.01, 1 / hertz):
            now = round(time / STEP)
            speed, turn = speeds[now] + noise * random.normal(size=2) * (1, 3)
            half, point = heading[now] / 2, place[now]
            pose = struct.pack(
                "<7d", point.real, point.imag, 0, 0, 0, math.sin(half), math.cos(half)
            )
            twist = struct.pack("<6d", speed, 0, 0, 0, 0, turn)
            data = _CDR + header(stamp(time)) + struct.pack("<I4s", 4, b"own")
            data += pose + bytes(288) + twist + bytes(288)
            found.append(("/odom", ODOMETRY, at(time + random.exponential(0.002)), data))
        kept = random.random(len(found)) >= how.get("loss", 0.0)
        return in_order(each for each, keep in zip(found, kept, strict=True) if keep)


def scan(seconds, ranges):
    numbers = -math.pi, math.pi, math.tau / len(ranges), 0, 0, 0.05, 10, len(ranges)
    data = header(START + seconds) + struct.pack("<7fI", *numbers)
    return "/scan", SCAN, at(seconds), _CDR + data + np.float32(ranges).tobytes() + bytes(4)


def lifts(seed, seconds, delay, height_noise, tilt_noise, hertz=100):
    """Jog three lifts, on the simulation's topics."""
    random, types = np.random.default_rng(seed), standard_types()
    times, commands = joystick(random, seconds, [(-0.1, 0.1)] * 3, 50)
    heights = 2 + np.cumsum(followed(times, commands, seconds, delay, 0), axis=0) * STEP
    found = [
        (f"/lift_{x}_controller/commands", "std_msgs/msg/Float64MultiArray", at(time), data)
        for time, row in zip(times, commands.tolist(), strict=True)
        for x, data in enumerate(numbers_message([each]) for each in row)
    ]
    kind, names = "sensor_msgs/msg/JointState", [f"lift_{x}" for x in range(3)]
    for time in np.arange(0.1, seconds - 0.01, 1 / hertz):
        true, head = heights[round(time / STEP)], header(START + time)
        half = (
            math.atan(math.sqrt(6 * true.var())) + math.radians(random.normal(0, tilt_noise))
        ) / 2
        imu = struct.pack("<4d", math.sin(half), 0, 0, math.cos(half)) + bytes(8 * 33)
        read = true + random.normal(0, height_noise, 3)
        stamped = types.deserialize_cdr(_CDR + head, "std_msgs/msg/Header")
        joints = types.types[kind](stamped, names, read, np.zeros(3), np.zeros(3))
        found.append(("/load/imu", "sensor_msgs/msg/Imu", at(time), _CDR + head + imu))
        found.append(("/joint_states", kind, at(time), bytes(types.serialize_cdr(joints, kind))))
    return in_order(found)


def in_order(messages):
    return sorted(messages, key=lambda each: each[2])
