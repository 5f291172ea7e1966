"""Careful learning and a live comparison on the patrol's stand-in, which runs on the wall clock.

    python benchmarks/studies/careful_stand_in.py POLICY OUT [--windows 25] [--ticks 100]

POLICY is a run of config/tasks/patrol.py. It is first compared with itself, which also gives what
it earns there, and then learns. The robot is Gazebo's, with late and lost messages, and is never
reset. It needs a free core, or Gazebo falls behind the clock and the robot earns little.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np

from careful import with_margin
from hbrl.reports.reading import read_subjects
from hbrl.ros.transport.isolation import isolated
from stand_in import hbrl, supervise

PATIENT = ("timeout:=2", "sensor_timeout:=2")
"""So that a busy computer does not trip the robot."""


def launch(policy, out, given, *arguments):
    common = ["robot", f"policy:={policy}", f"ticks:={given.ticks}", *PATIENT]
    domain = f"domain:={os.environ['ROS_DOMAIN_ID']}"
    robot = hbrl("stand-in", *common, domain)
    size = f"episodes:={given.windows}", f"out:={out}"
    run = hbrl("up", *common, "backend:=hardware", *size, *arguments)
    try:
        supervise(run, 300 + 0.2 * given.ticks * given.windows)
    finally:
        for process in (run, robot):
            process.terminate()
            process.wait()


def row_of(out):
    (subject,), summary = read_subjects(out), json.loads((out / "summary.json").read_text())
    ticks, rewards = subject.bag.ticks, subject.histories[0].curves["reward"]
    collisions = np.count_nonzero(np.diff(ticks.places[:, 0, 2]) > 0)
    between = np.diff(ticks.seconds)[np.diff(ticks.episodes) == 1]
    pairs = summary["comparison"]["pairs"]
    cells = len(rewards), with_margin(rewards, ".2f"), collisions, f"{np.median(between):.2f}"
    return *cells, f"{summary['verdict']}, {pairs} pairs"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("policy", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--windows", type=int, default=25)
    parser.add_argument("--ticks", type=int, default=100)
    given = parser.parse_args()
    os.environ.update(isolated(os.environ, None, "localhost"))
    print("| Run | Windows | Reward | Collisions | Seconds between windows | Verdict |")
    print("|---|--:|--:|--:|--:|---|")
    runs = {"comparing": f"candidate:={given.policy}", "learning": "learn:=structure,constants"}
    for name, argument in runs.items():
        if not (out := given.out / name).exists():
            launch(given.policy, out, given, argument)
        print(f"| {name} | {' | '.join(map(str, row_of(out)))} |", flush=True)


if __name__ == "__main__":
    main()
