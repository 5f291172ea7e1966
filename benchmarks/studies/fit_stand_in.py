"""Fit five minutes of the patrol on the stand-in, as hbrl's recorder saw them on the wall clock.

The stand-in is Gazebo at 20 Hz, behind 0.1 s of delay each way, a lag, and gains.
"""

import os
import sys
import tempfile
from pathlib import Path

from hbrl.ros.transport.isolation import isolated
from stand_in import hbrl, supervise

PATROL = Path(__file__).parents[2] / "config/tasks/patrol.py"
FLAWS = "--delay 0.1 --lag 0.25 --gain 0.8 --gain 1.25 --rate 20"


def main(out):
    from hbrl import fit

    os.environ.update(isolated(os.environ, None, "localhost"))
    robot = hbrl("stand-in", PATROL, *FLAWS.split(), f"domain:={os.environ['ROS_DOMAIN_ID']}")
    run = hbrl("up", PATROL, "learn:=none", "backend:=hardware", "episodes:=5", f"out:={out}")
    try:
        supervise(run, 600)
    finally:
        for process in (run, robot):
            process.terminate()
            process.wait()
    print(FLAWS, *fit(PATROL, out).constants.items(), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else f"{folder}/run")
