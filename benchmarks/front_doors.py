"""`ros2 launch` beside `hbrl up`, and its separate processes beside those of another checkout.

python benchmarks/front_doors.py [--beside CHECKOUT] [--rounds N] [--only whole|separate]
"""

import argparse
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Float64MultiArray, String

from hbrl.ros.transport.bus import LOSSLESS
from hbrl.ros.transport.isolation import isolated

ROOT = Path(__file__).parent.parent
TICKS, EPISODES = 300, 4
QUIET = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def launch(checkout):
    return ["ros2", "launch", f"{checkout}/launch/lifting.launch.py"]


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def whole_run(command):
    """Return the seconds and the CPU seconds of a run with its defaults, and its policy."""
    with tempfile.TemporaryDirectory() as out:
        began, cpu = time.perf_counter(), children_cpu()
        subprocess.run([*command, f"out:={out}"], check=True, **QUIET)
        seconds = time.perf_counter() - began
        return seconds, children_cpu() - cpu, Path(out, "policy.yaml").read_text()


def session_cpu(session):
    """Return the CPU seconds of a session's processes, with those of their ended children."""
    ticks = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = file.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        ticks += sum(map(int, fields[11:15])) * (int(fields[3]) == session)
    return ticks / os.sysconf("SC_CLK_TCK")


def separate_run(checkout):
    """Return the seconds and CPU seconds to the first reward, and the ticks a second and CPU ms."""
    environment = isolated(os.environ, None, "localhost")
    domain = int(environment["ROS_DOMAIN_ID"])
    environment["PYTHONPATH"] = f"{checkout}/src:{os.environ.get('PYTHONPATH', '')}"
    arguments = [f"domain:={domain}", f"ticks:={TICKS}", "episodes:=100000", "learn:=structure"]
    arguments += ["learner:=race"]
    if (Path(checkout) / "src/hbrl/ros/launch/forking.py").exists():  # 0.1.0 had no other way
        arguments.append("use_composition:=false")
    context, rewards, ends = rclpy.Context(), [], []
    context.init(domain_id=domain)
    node, executor = (
        rclpy.create_node("timer", context=context),
        SingleThreadedExecutor(context=context),
    )
    executor.add_node(node)
    first = node.create_subscription(Float64MultiArray, "reward", rewards.append, LOSSLESS)
    node.create_subscription(String, "episodes", ends.append, LOSSLESS)
    with tempfile.TemporaryDirectory() as out:
        began, command = time.perf_counter(), [*launch(checkout), *arguments, f"out:={out}"]
        run = subprocess.Popen(command, env=environment, start_new_session=True, **QUIET)

        def when(condition):
            while not condition():
                if run.poll() is not None:
                    raise SystemExit(f"the launch of {checkout} ended early")
                executor.spin_once(timeout_sec=0.02)
            return time.perf_counter() - began, session_cpu(run.pid)

        try:
            start = when(lambda: rewards and Path(out, "bag").exists())
            node.destroy_subscription(first)
            before, after = when(lambda: ends), when(lambda: len(ends) > EPISODES)
        finally:
            os.killpg(run.pid, signal.SIGINT)
            run.wait()
            context.shutdown()
    ticks = EPISODES * TICKS
    return *start, ticks / (after[0] - before[0]), 1e3 * (after[1] - before[1]) / ticks


def table(head, rounds):
    print(f"| Way | {' | '.join(head)} |\n|---|{'--:|' * len(head)}")
    for way in rounds[0]:
        columns = list(zip(*(each[way] for each in rounds), strict=True))[: len(head)]
        cells = [f"{statistics.median(x):.3g} ({min(x):.3g}–{max(x):.3g})" for x in columns]
        print(f"| {way} | {' | '.join(cells)} |")
    print(flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="another checkout, such as one of 0.1.0")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["whole", "separate"])
    given = parser.parse_args()
    if not shutil.which("ros2"):
        print("This needs `ros2 launch`.")
        return
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if given.only != "separate":
        ways = {"`hbrl up`": [sys.executable, "-m", "hbrl", "up", "lifting"]}
        ways["`ros2 launch`"] = launch(ROOT)
        whole_run([*ways["`hbrl up`"], "episodes:=2"])  # to compile
        rounds = [{x: whole_run(y) for x, y in ways.items()} for _ in range(given.rounds)]
        table(["Seconds", "CPU, s"], rounds)
        policies = {each[2] for results in rounds for each in results.values()}
        print(f"Different policies: {len(policies)}\n", flush=True)
    if given.only != "whole":
        checkouts = {"This checkout": ROOT} | ({"The other": given.beside} if given.beside else {})
        rounds = [{x: separate_run(y) for x, y in checkouts.items()} for _ in range(given.rounds)]
        table(["Start, s", "Start, CPU s", "Ticks/s", "CPU a tick, ms"], rounds)


if __name__ == "__main__":
    main()
