"""What learning on a robot costs while it goes on, and how often a live comparison errs.

    python benchmarks/studies/careful.py learning [--episodes 50] [--seeds 40] [--hand-design]
    python benchmarks/studies/careful.py comparing --episodes 200 --seeds 200

A policy is trained in the twin. The learner that a launch on hardware would start then drives a
*robot*, which is that twin with other dynamics. The patrol's robot is never reset, so it learns in
windows. The seeds here had no part in choosing the learner's constants.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import tempfile
from pathlib import Path

import numpy as np

import hbrl
from hbrl.core.experience import blank_experience
from hbrl.core.verdict import Difference
from hbrl.runs.families import read_policy, start_training
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.learner import EpisodePlan, review_ticks
from hbrl.subsumption.tick import stages, totals

CONFIG = Path(__file__).parents[2] / "config"
ROBOTS = {
    "lifts": (CONFIG / "hardware/lifts.yaml", {"delay": 0.12, "max_acceleration": 0.6}),
    "patrol": (CONFIG / "tasks/patrol.py", {"lag": 0.15, "turn_gain": 0.8, "drift": 0.0}),
    "sluggish": (CONFIG / "tasks/patrol.py", {"lag": 0.2, "delay": 0.2, "drift": 0.0}),
    "rover": (CONFIG / "tasks/rover.py", {}),
}
"""Each one's experiment, and where the robot differs from its twin."""
TRAINING, SCORING, SCORING_SEED = 3000, 200, 10**6


class Robot:
    """A twin with other constants, which behaviors and the reward do not know of."""

    def __init__(self, task, changes, resets):
        self.task, self._world, self._resets = task, task.configured(changes).record, resets
        observe, decide, step, judge, _ = stages(task)

        def run(experience, policy, state, random, first, end, c, world):
            if first == 0:
                observe(experience.observations[0], state, world)
            for tick in range(first, end):
                decide(experience, tick, policy, 0, c)
                step(state, experience.commands[tick], random, world)
                observe(experience.observations[tick + 1], state, world)
                judge(experience, tick, c)

        self._run, self._reset = task.runnable(run), task.runnable(task.reset)

    def drive(self, policy, episodes, seed, learner=None):
        """Yield each episode's reward, its measures, and last whether it was cut short."""
        task, experience = self.task, blank_experience(self.task)
        ticks = task.constants.ticks
        for episode in range(episodes):
            running, start = learner.plan(EpisodePlan(policy)) if learner else (policy, None)
            if self._resets or not episode:
                random = world_stream(seed, episode if start is None else start)
                state = self._reset(random, self._world)
            reviews, cut = [*review_ticks(ticks)] if learner and learner.reviews else [], False
            for first, end in zip([0, *reviews], [*reviews, ticks], strict=True):
                self._run(experience, running, state, random, first, end, task.record, self._world)
                if end < ticks and (other := learner.review(experience, end)):
                    running, cut = other, True
            if learner:
                learner.learn(experience, running)
            yield *totals(task, experience), cut

    def rows(self, *arguments):
        return np.array([*self.drive(*arguments)])


def prepared(name, folder, hand_design=False):
    """Train a robot's policy. Return the robot, and what makes a run on it from some settings."""
    experiment, changes = ROBOTS[name]
    if not (trained := folder / experiment.stem).exists():
        hbrl.train(experiment, out=trained, episodes=TRAINING, workers=1)

    if hand_design:
        trained = hand_design_beside(trained)

    def training(**values):
        values = {"policy": trained, "launch.backend": "hardware", **values}
        if name == "rover":  # It has no topics.
            values |= {"launch.backend": "twin"}
        return start_training(
            resolve([*from_experiment(str(experiment)), *map(Given, values, values.values())])
        )

    frozen = training(learn="none")
    return Robot(frozen.task, changes, frozen.repeatable), training, frozen.start, trained


def hand_design_beside(trained):
    (file := trained / "hand.yaml").write_text(read_policy(trained).hand_design().text())
    return file


def with_margin(values, form):
    found = Difference.of(np.array(values))
    return f"{found.mean:{form}} ± {found.margin():{form.lstrip('+')}}"


def learning(name, folder, given, seeds):
    (robot, training, start, _), episodes = (
        prepared(name, folder, given.hand_design),
        given.episodes,
    )
    frozen = np.array([robot.rows(start, episodes, seed).mean(axis=0) for seed in seeds])
    usual, before = frozen[:, 0].mean(), robot.rows(start, SCORING, SCORING_SEED)[:, 0].mean()
    for careful in (False, True):
        means, gains, shares = [], [], []
        for seed, alone in zip(seeds, frozen[:, 0], strict=True):
            run = training(
                learn="structure,constants", episodes=episodes, seed=seed, careful=careful
            )
            (learner,) = run.nodes
            starts = []
            plan = learner.plan
            learner.plan = lambda given, plan=plan, starts=starts: (
                starts.append(x := plan(given)) or x
            )
            means.append(robot.rows(start, episodes, seed, learner).mean(axis=0))
            own = alone
            if run.repeatable:  # The start's policy then meets the very starts that the run did.
                own = robot.rows(start, episodes, seed, Repeating(start, starts))[:, 0].mean()
            shares.append(1 + (means[-1][0] - own) / abs(own))
            kept = run.conclude().policy.policy(run.task)
            same = all(map(np.array_equal, kept, start))
            after = before if same else robot.rows(kept, SCORING, SCORING_SEED)[:, 0].mean()
            gains.append((after - before) / abs(usual))
        means, shares = np.array(means), np.array(shares)
        collisions = "", ""
        if "collisions" in robot.task.measure_names:
            collisions = (with_margin(episodes * x[:, 1], ".1f") for x in (means, frozen))
        cells = (
            *(name, "careful" if careful else "plain", with_margin(shares, ".1%")),
            *(f"{shares.min():.1%}", f"{np.sum(shares >= 0.9)} of {len(seeds)}", *collisions),
            *(f"{means[:, -1].mean():.0%}", with_margin(gains, "+.1%")),
        )
        print(f"| {' | '.join(cells)} |", flush=True)


class Repeating:
    """Plans one policy, from the starts of some earlier plans."""

    reviews = False

    def __init__(self, policy, plans):
        self._plans = iter([EpisodePlan(policy, each.start) for each in plans])

    def plan(self, _given):
        return next(self._plans)

    def learn(self, _experience, _policy):
        pass


def comparing(name, folder, given, seeds):
    """Compare a policy with itself and with the hand design, on a robot whose noise is its own."""
    robot, training, start, trained = prepared(name, folder)
    hand, episodes = hand_design_beside(trained), given.episodes
    for label, candidate, count in ("itself", trained, len(seeds)), ("the hand design", hand, 20):
        verdicts, pairs, naive = [], [], 0
        for seed in seeds[:count]:
            (test,) = training(
                learn="none", candidate=candidate, episodes=episodes, seed=seed
            ).nodes
            plan = test.plan
            test.plan = lambda given, plan=plan: plan(given)._replace(start=None)
            for _ in robot.drive(start, episodes, seed, test):
                if test.decided:
                    break
            verdicts.append(test.verdict()["verdict"])
            pairs.append(test.verdict()["comparison"]["pairs"])
            gaps = np.subtract(*test._pairs())[:, 0]
            looks = (Difference.of(gaps[:n]) for n in range(2, len(gaps) + 1))
            naive += any(abs(each.mean) > each.margin() for each in looks)
        counts = (str(verdicts.count(each)) for each in ("better", "worse", "undecided"))
        spans = f"{np.median(pairs):.0f} ({min(pairs)} to {max(pairs)})"
        print(f"| {name} | {label} | {' | '.join(counts)} | {spans} | {naive} |", flush=True)


HEADS = {
    "learning": "Robot | Learning | Earned | Worst run | Runs over 90% | Collisions"
    " | The start's | Cut short | Gain",
    "comparing": "Robot | Candidate | Better | Worse | Undecided | Pairs | A t-test would decide",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("study", choices=HEADS)
    parser.add_argument("--robots", default=",".join(ROBOTS))
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--policies", type=Path, help="a folder that keeps the trained policies")
    parser.add_argument("--hand-design", action="store_true", help="learn from it, untrained")
    given = parser.parse_args()
    print(f"| {HEADS[given.study]} |\n|{'---|' * (HEADS[given.study].count('|') + 1)}")
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.robots.split(","):
            globals()[given.study](name, given.policies or Path(scratch), given, seeds)


if __name__ == "__main__":
    main()
