"""Careful learning and a live comparison on the stand-in, which runs on the wall clock.

    hbrl train config/hardware/lifts.yaml --set episodes=3000 --out POLICY
    python benchmarks/studies/careful_stand_in.py POLICY OUT config:=config/hardware/lifts.yaml

The policy is first compared with itself, which also gives what it earns there, and then learns.
Gazebo needs a free core, or it falls behind the clock and the robots trip or earn next to nothing.
`--twin lifting` puts that task's twin behind the stand-in's topics, which needs far less.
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
WITHOUT_GAZEBO = """
from dataclasses import replace

import hbrl

BASE = hbrl.load_task({task!r})

class Wiring(BASE.hardware):
    def robot(self, c):
        return replace(super().robot(c), gazebo=None, model=None, world=None)

TASK = replace(BASE, robot=Wiring)
"""


def launch(policy, out, given, *arguments):
    common = played = ["robot", f"policy:={policy}", *given.arguments, *PATIENT]
    if given.twin:
        out.parent.mkdir(parents=True, exist_ok=True)
        (file := out.parent / "played.py").write_text(WITHOUT_GAZEBO.format(task=given.twin))
        played = [file, *given.arguments]
    robot = hbrl("stand-in", *played, f"domain:={os.environ['ROS_DOMAIN_ID']}")
    size = f"episodes:={given.episodes}", f"out:={out}"
    run = hbrl("up", *common, "backend:=hardware", *size, *arguments)
    try:
        supervise(run, 300 + 70 * given.episodes)
    finally:
        for process in (run, robot):
            process.terminate()
            process.wait()


def row_of(out):
    (subject,), summary = read_subjects(out), json.loads((out / "summary.json").read_text())
    ticks, rewards = subject.bag.ticks, subject.histories[0].curves["reward"]
    touching = ticks.places[:, 0, 2:] > 0
    collisions = np.count_nonzero(touching[1:] & ~touching[:-1]) if touching.size else ""
    states = [each.get("optimizer", {}) for each in subject.recording.states.values()]
    steps = sum(len(each["optimizer"]["incumbents"]) - 1 for each in states if each)
    verdict = f"{summary['verdict']}, {summary['comparison']['pairs']} pairs"
    return len(rewards), with_margin(rewards, ".2f"), collisions, steps, verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("policy", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("arguments", nargs="*", help="for both launches, as name:=value")
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--twin", metavar="TASK")
    given = parser.parse_args()
    os.environ.update(isolated(os.environ, None, "localhost"))
    print("| Run | Episodes | Reward | Collisions | New incumbents | Verdict |")
    print("|---|--:|--:|--:|--:|---|")
    runs = {"comparing": f"candidate:={given.policy}", "learning": "learn:=structure,constants"}
    for name, argument in runs.items():
        if not (out := given.out / name).exists():
            launch(given.policy, out, given, argument)
        print(f"| {name} | {' | '.join(map(str, row_of(out)))} |", flush=True)


if __name__ == "__main__":
    main()
