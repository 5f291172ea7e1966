"""Win back what a Gazebo robot loses against the twin: by a fit, and by learning alone.

    python benchmarks/studies/fit_gazebo.py FOLDER [ROBOT...]

Each robot is the usual base, whose drive is set up wrongly and whose odometry is true. All scores
are on starts that no training sees. A robot takes about five CPU minutes, and FOLDER keeps what is
done.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import hbrl
from hbrl.core.places import share_folder
from hbrl.robots.mobile.gazebo import base_model
from hbrl.runs.yaml_file import read_mapping
from suite.cache import Cache

ROBOTS = {"threefold": (3.0, 3.0), "twofold": (2.0, 1.5), "sluggish": (1.0, 0.7)}
"""How many times as fast each turns as it is told, and its most rad/s²."""
BUDGETS = 25, 50
TEST_EPISODES, TEST_SEED, RETRAINING = 8, 1000, 4000
MINUTES = 5, 5, 2
"""Of the bag that each seed trains on. An episode lasts one."""
ODOMETRY = """<plugin filename="gz-sim-odometry-publisher-system"
  name="gz::sim::systems::OdometryPublisher"><odom_topic>odom</odom_topic>
  <odom_publish_frequency>10</odom_publish_frequency></plugin>"""


def command(*words):
    line = [sys.executable, "-m", "hbrl", *map(str, words)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_model(name):
    (gain, limit), root = ROBOTS[name], base_model(hbrl.load_task("patrol.py").record)
    drive = root.find(".//plugin")
    track = drive.find("wheel_separation")
    track.text = str(gain * float(track.text))
    for key, sign in (("max", 1), ("min", -1)) if limit else ():
        ElementTree.SubElement(drive, f"{key}_angular_acceleration").text = str(sign * limit / gain)
    root[0].append(ElementTree.fromstring(ODOMETRY))
    ElementTree.ElementTree(root).write(path := f"{name}.sdf")
    return path


def on_robot(policy, model, episodes=TEST_EPISODES):
    options = "--backend", "gazebo", "--model", model, "--seed", TEST_SEED, "--json"
    return json.loads(command("evaluate", policy, *options, "--episodes", episodes))["per_episode"]


def drive(out, model, *settings):
    if not Path(out, "summary.json").exists():
        shutil.rmtree(out, ignore_errors=True)
        command("up", "patrol.py", "policy:=start", f"model:={model}", f"out:={out}", *settings)
    return out


def trained(out, experiment, **settings):
    if not Path(out, "summary.json").exists():
        shutil.rmtree(out, ignore_errors=True)
        hbrl.train(experiment, out=out, workers=1, **settings)
    return out


def study(name, score):
    model = write_model(name)
    stem, before = Path(model).stem, score("start", model)
    twin = hbrl.load_policy("start").evaluate(TEST_EPISODES, TEST_SEED)["reward"]
    start = np.mean(before["reward"])

    def show(how, scores):
        gains = np.subtract(scores["reward"], before["reward"]) / (twin - start)
        error = gains.std(ddof=1) / len(gains) ** 0.5
        cells = f"{np.mean(scores['reward']):.1f}", f"{gains.mean():.0%} ± {error:.0%}"
        print(
            f"| {name} | {how} | {' | '.join(cells)} | {sum(scores['collisions']):g} |", flush=True
        )

    show(f"The start, which earns {twin:.1f} in the twin", before)
    for seed, minutes in enumerate(MINUTES):
        bag = drive(f"{stem}-bag-{minutes}", model, "learn:=none", f"episodes:={minutes}")
        print(command("fit", "patrol.py", bag, "--out", f"{bag}.yaml"), file=sys.stderr)
        settings = {"policy": "start", "episodes": RETRAINING, "seed": seed}
        policy = trained(f"{stem}-again-{seed}", f"{bag}.yaml", **settings)
        show(f"Fitted to {minutes} minutes and trained again", score(policy, model))
    learning_curve(f"{stem}-bag-{MINUTES[0]}", twin)


def learning_curve(stem, goal):
    """Learn with few episodes. The fitted twin plays the robot, since Gazebo would take hours."""
    constants = read_mapping(Path(f"{stem}.yaml"))["constants"]
    start = hbrl.load_policy("start").evaluate(100, TEST_SEED, **constants)["reward"]
    for episodes in BUDGETS:
        shares = []
        for seed in range(3):
            settings = {"policy": "start", "episodes": episodes, "seed": seed}
            out = trained(f"{stem}-{episodes}-{seed}", f"{stem}.yaml", **settings)
            earned = hbrl.load_policy(out).evaluate(100, TEST_SEED)["reward"]
            shares.append(f"{(earned - start) / (goal - start):.0%}")
        print(
            f"| {stem} | {episodes} episodes, from {start:.1f} | | {', '.join(shares)} | |",
            flush=True,
        )


def main(folder, names):
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    shutil.copy(share_folder() / "config/tasks/patrol.py", ".")
    trained("start", "patrol.py")
    print("| Robot | Policy | Reward | Loss won back, ± its standard error | Collisions |")
    score = Cache(on_robot, Path("scores.jsonl"))
    for name in names or ROBOTS:
        study(name, score)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
