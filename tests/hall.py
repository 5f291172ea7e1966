"""A Gymnasium task that logs which processes open and close its environment."""

from pathlib import Path

HALL = """
import os, signal, time
import gymnasium
import numpy as np
import hbrl

def note(event):
    with open(LOG, "a") as log:
        print(event, os.getpid(), file=log)

class Hall(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,), np.float64)
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self):
        note("open")

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.random()
        return np.array([self.place, 1.0]), {}

    def step(self, action):
        self.place += action[0]
        return np.array([self.place, 1.0]), self.place, False, False, {}

    def close(self):
        note("close")

def retreat(o, c):
    return -1

def advance(o, c):
    return 1 if o.x0 < o.x1 + 2 else None

TASK = hbrl.gym_task(Hall, [retreat, advance], constants=hbrl.Constants(ticks=5))
"""


def write_hall(*edits):
    """Write the task, with a log of its own. That also makes it a new file to this process."""
    text = f"LOG = {str(Path('log').absolute())!r}{HALL}"
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    Path("hall.py").write_text(text)
    Path("log").touch()


def processes_that(event):
    lines = map(str.split, Path("log").read_text().splitlines())
    return sorted(process for what, process in lines if what == event)


def all_closed():
    return processes_that("open") == processes_that("close") != []
