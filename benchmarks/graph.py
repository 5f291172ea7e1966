"""The node graph's speed within an episode, learning and recording, beside Gazebo by itself."""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import gazebo_bare, gazebo_service

ROUNDS = 3
DT = 0.005


def graph_steps_per_second(ticks, episodes, *arguments):
    """Time `hbrl up lifting` from one save of its metrics to a later one.

    That leaves start-up out, and keeps resets, learning and saving in.
    """
    with tempfile.TemporaryDirectory() as out:
        command = ["hbrl", "up", "lifting", f"out:={out}", f"ticks:={ticks}", "episodes:=1000000"]
        run = subprocess.Popen(
            [sys.executable, "-m", *command, *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            start, first = next_save(run, Path(out, "metrics.csv"), 1)
            end, last = next_save(run, Path(out, "metrics.csv"), first + episodes)
        finally:
            os.kill(run.pid, signal.SIGTERM)
            run.wait()
    return (last - first) * ticks / (end - start)


def next_save(run, metrics, rows):
    """Wait until the metrics have this many rows, and return the time and their count."""
    while run.poll() is None:
        count = metrics.read_text().count("\n") - 1 if metrics.exists() else 0
        if count >= rows:
            return time.perf_counter(), count
        time.sleep(0.02)
    raise SystemExit("hbrl up ended early")


def main():
    ways = {
        "`hbrl up`": lambda: graph_steps_per_second(300, 40),
        "`hbrl up --separate`": lambda: graph_steps_per_second(300, 6, "--separate"),
        "`hbrl up backend:=twin`": lambda: graph_steps_per_second(300, 40, "backend:=twin"),
        "Bare in-process Gazebo": lambda: gazebo_bare.steps_per_second(10_000),
        "Step service": lambda: gazebo_service.steps_per_second(200, real_time_factor=1),
        "Step service, tuned": lambda: gazebo_service.steps_per_second(3000),
    }
    rounds = [{name: measure() for name, measure in ways.items()} for _ in range(ROUNDS)]
    median = {name: statistics.median(each[name] for each in rounds) for name in ways}
    peers = [median[name] for name in list(ways)[3:]]
    print("| Way | Steps/s | Range | × real time | × bare | × service | × tuned service |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, speed in median.items():
        speeds = [each[name] for each in rounds]
        print(
            f"| {name} | {speed:,.0f} | {min(speeds):,.0f}–{max(speeds):,.0f} | {speed * DT:.1f}"
            f" | {' | '.join(f'{speed / peer:.2f}' for peer in peers)} |"
        )


if __name__ == "__main__":
    main()
