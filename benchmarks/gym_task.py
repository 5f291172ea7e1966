"""Time episodes through `gym_task` beside a plain loop over the same environment and behaviors.

    python benchmarks/gym_task.py

Both sides play the hand design from the same seeds, and must earn the same.
"""

import inspect
import time
from collections import namedtuple
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np

import hbrl
from hbrl.core.randomness import TESTS, integer, mix
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.learner import Trainer
from hbrl.subsumption.policy import make_policy

SEED, EPISODES, REPEATS = mix(0, TESTS), 20, 15


def catch(o, c):
    return 1 if o.angle + 0.5 * o.spin > 0 else None


def left(o, c):
    return 0


def balance(o, c):
    return -10.0 * o.sin - 2.0 * o.spin if o.cos > 0.85 else None


def pump(o, c):
    return 2.0 if o.spin * (o.spin**2 / 30 + o.cos - 1) < 0 else -2.0


def plain_loop(name, task):
    environment, c = gymnasium.make(name), SimpleNamespace(**dict(task.constants))
    rules = [inspect.unwrap(task.behaviors[each].rule) for each in task.indices(task.hand_design)]
    observation = namedtuple("Observation", task.observation._fields[:-2])
    seeds = [integer(world_stream(SEED, start), 2**31) for start in range(EPISODES)]
    box = isinstance(environment.action_space, gymnasium.spaces.Box)

    def episode(seed):
        (seen, _), total, over = environment.reset(seed=seed), 0.0, False
        while not over:
            o = observation(*seen.tolist())
            for rule in rules:
                if (action := rule(o, c)) is not None:
                    break
            if box:
                action = np.array([action], np.float32)
            seen, reward, terminated, truncated, _ = environment.step(action)
            total, over = total + reward, terminated or truncated
        return total

    return lambda: [episode(seed) for seed in seeds]


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def compare(name, task):
    policy = make_policy(task, task.indices(task.hand_design))
    trainer = Trainer(task, policy, [], SEED)
    sides = (
        plain_loop(name, task),
        lambda: evaluate(task, policy, EPISODES).reward,
        lambda: [trainer.run(episode)[1] for episode in range(EPISODES)],
        lambda: evaluate(replace(task, as_made=()), policy, EPISODES).reward,
    )
    for side in sides[1:]:
        np.testing.assert_allclose(side(), sides[0](), rtol=1e-6)
    times = np.array([[seconds(side) for side in sides] for _ in range(REPEATS)])
    low, ratio, high = np.percentile(times[:, 1:] / times[:, :1], [25, 50, 75], axis=0)
    cells = " | ".join(f"{ratio[i]:.2f} ({low[i]:.2f} to {high[i]:.2f})" for i in range(3))
    print(f"| {name} | {1e3 * np.median(times[:, 0]) / EPISODES:.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    print(f"Ratios to the plain loop in CPU time: medians of {REPEATS}, and their quartiles.\n")
    print(
        "| Environment | Plain loop, ms an episode | Scoring | Training | Scoring, general loop |"
    )
    print("|---|---|---|---|---|")
    car = Path(__file__).parents[1] / "examples/mountain_car.py"
    compare("MountainCar-v0", hbrl.load_task(str(car)))
    for name, behaviors, fields in (
        ("CartPole-v1", [catch, left], "place speed angle spin"),
        ("Pendulum-v1", [balance, pump], "cos sin spin"),
    ):
        compare(name, hbrl.gym_task(name, behaviors, observation=fields))
