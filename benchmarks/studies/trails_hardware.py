"""The camera robot on its stand-in, in real time: does it follow its trail, and does it stop?

python benchmarks/studies/trails_hardware.py [--seeds N] [--cycles N]
"""

import argparse
import contextlib
import io
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "tests"))

from camera_robots import camera_bench, off_the_trail, path_length, read_drive, stopping_time

CAMERAS = {"clean": [], "light 60%, noise 20": ["--light=0.6", "--pixel-noise=20"]}


def drive(options, seed, cycles):
    """Follow the green trail for one turn of the targets, and then silence the camera."""
    arguments = f"cycles:={2 * cycles}", f"seed:={seed}", "adulthood:=100"
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
        with camera_bench(Path(name), options, arguments) as bench:
            bench.order("", "enable")
            bench.run.wait_for(lambda: "episode 1/" in (out := bench.run.output) or "trip" in out)
            early = re.search("tripped: .*", bench.run.output)
            bench.order("silent image_raw")
            bench.run.wait_for(lambda: "tripped" in bench.run.output)
            time.sleep(0.5)
            bench.run.signal_all(signal.SIGINT)
            bench.run.wait()
        return read_drive(Path(name)), early


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--cycles", type=int, default=60)
    given = parser.parse_args()
    print("| Camera | Seed | Driven, m | Off line, cm: mean, most | Halted after last frame, ms |")
    print("|---|---|---|---|---|")
    for name, options in CAMERAS.items():
        for seed in range(given.seeds):
            run, early = drive(options, seed, given.cycles)
            began = run.commands[np.argmax(run.commands[:, 1] > 0), 0]
            places = run.places[run.places[:, 0] > began, 1:]
            off = 100 * off_the_trail(places)
            stop = f"early: {early[0]}" if early else f"{1e3 * stopping_time(run):.0f}"
            print(
                f"| {name} | {seed} | {path_length(places):.1f}"
                f" | {off.mean():.0f}, {off.max():.0f} | {stop} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
