"""Write a plain bag of a driven base: `python -m timing.drive SECONDS PATH [camera]`.

It is laid out as by `ros2 bag record`, with no compression. Commands come at 20 Hz, odometry at
50 Hz, and 720 rays at 10 Hz. The camera adds 320 × 240 colour pixels at 10 Hz.
"""

import struct
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from bags import write_bag
from driven_robots import START, Base, at, header, in_order, scan


def drive(seconds, path, camera=False):
    random, times = np.random.default_rng(0), np.arange(0.5, seconds, 0.1)
    messages = Base().messages(0, seconds, 50)
    messages += [scan(time, random.uniform(1, 3, 720)) for time in times]
    if camera:
        layout = struct.pack("<3I5sB2x2I", 240, 320, 5, b"rgb8", 0, 960, 240 * 960)
        frame = b"\0\1\0\0" + header(START) + layout + random.bytes(240 * 960)
        messages += [("/camera", "sensor_msgs/msg/Image", at(time), frame) for time in times]
    write_bag(path, in_order(messages))


if __name__ == "__main__":
    drive(int(sys.argv[1]), Path(sys.argv[2]), camera=bool(sys.argv[3:]))
