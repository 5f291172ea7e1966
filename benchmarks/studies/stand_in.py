"""A policy trained with the example's limits, in the twin and on the stand-in, from equal starts.

The stand-in has 20 ms of delay each way, and loses 2% of messages.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from hbrl.core.errors import HbrlError
from hbrl.ros.console import console
from hbrl.ros.transport.isolation import isolated

EXAMPLE = Path(__file__).parents[2] / "config/hardware/lifts.yaml"
QUIET = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)


def hbrl(*words):
    return subprocess.Popen([sys.executable, "-m", "hbrl", *map(str, words)], **QUIET)


def performances(out):
    with Path(out, "metrics.csv").open() as file:
        return {int(row["episode"]): float(row["performance"]) for row in csv.DictReader(file)}


def supervise(run, seconds):
    """Enable the robots, and again if a busy machine trips them. That episode is run anew."""
    deadline = time.monotonic() + seconds
    with console("", None) as line:
        while not line.wait(lambda: run.poll() is not None, 2.0):
            if time.monotonic() > deadline:
                raise SystemExit("the robots keep tripping; is the machine busy?")
            with suppress(HbrlError):
                line.call("reset")
                line.call("enable")


def main(episodes):
    os.environ.update(isolated(os.environ, None, "localhost"))
    with tempfile.TemporaryDirectory() as out:
        hbrl("train", EXAMPLE, "--out", f"{out}/policy").wait()
        common = ["lifting", f"config:={EXAMPLE}", f"policy:={out}/policy", "learn:=none"]
        robots = hbrl("stand-in", *common, f"domain:={os.environ['ROS_DOMAIN_ID']}")
        run = hbrl("up", *common, "backend:=hardware", f"episodes:={episodes}", f"out:={out}/a")
        try:
            supervise(run, 60 + 30 * episodes)
        finally:
            for process in (run, robots):
                process.terminate()
                process.wait()
        real = performances(f"{out}/a")
        hbrl("up", *common, "backend:=twin", f"episodes:={max(real)}", f"out:={out}/b").wait()
        twin = performances(f"{out}/b")
    gaps = np.array([real[episode] - twin[episode] for episode in real])
    print("| Episodes | Twin | Stand-in | Mean gap | Range of gaps |\n|---|---|---|---|---|")
    print(
        f"| {len(real)} | {np.mean([twin[episode] for episode in real]):.3f}"
        f" | {np.mean(list(real.values())):.3f} | {gaps.mean():+.3f}"
        f" | {gaps.min():+.3f} to {gaps.max():+.3f} |"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
