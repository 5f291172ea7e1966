"""Use the Python API some number of times: `python -m timing.api USE COUNT`."""

import sys
from pathlib import Path

import hbrl


def train(episodes):
    hbrl.train("lifting-structure", episodes=episodes)


def reinforcers(childhood):
    hbrl.train("reinforcers", generations=3, childhood=childhood)


def evaluate(episodes):
    hbrl.load_policy("lifting").evaluate(episodes)


def explain(episodes):
    hbrl.load_policy("lifting").explain(episodes)


def fit(seconds):
    hbrl.fit(Path(__file__).parents[2] / "config/tasks/patrol.py", f"drive-{seconds}")


def read_ticks(episodes):
    hbrl.read_ticks(f"ticks-{episodes}")


def act(decisions):
    policy = hbrl.load_policy("lifting")
    for _ in range(decisions):
        policy.act([2.5, 0.0, 3.0, 1.0])


def nested(depth):
    policy = hbrl.hand_design(f"nested_{depth}.py")
    for _ in range(10_000):
        policy.act([2.5, 0.0, 3.0, 1.0])


def gymnasium(steps):
    env = hbrl.TaskEnv("lifting")
    env.reset(seed=0)
    action = env.action_space.sample()
    for _ in range(steps):
        if env.step(action)[3]:
            env.reset()


def pettingzoo(steps):
    team = hbrl.ParallelTaskEnv("lifting")
    team.reset(seed=0)
    for _ in range(steps):
        if not team.agents:
            team.reset()
        team.step({robot: [0.2] for robot in team.agents})


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]))
