"""Compare the structure learners, and print Markdown tables.

    python benchmarks/studies/structure_learners.py [--seeds 100] [--draws 10]
        [--starts 2000] [--sample 2] [--tables shares,episodes,rewards] [--only WORD]

A result is the share of the best known reward, on starts that no run has seen. The defaults take
about a minute; the numbers shown above give the manual's rows.
"""

import argparse
import random
from functools import cache
from itertools import permutations

import numpy as np

from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience, episode_reward
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.search import Problem
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task

SEEDS, DRAWS = 1_000_000, 100
"""Sample n's seeds and draws start at n times these. The defaults were chosen on 0 and 1."""
BUDGETS = {
    "lifting": 50,
    "lifting-incremental": 200,
    "lifting-20": 1000,
    "lifting-incremental-20": 1000,
    "rings": 500,
}
LIFTING = list(BUDGETS)[:4]
LADDER = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 125, 160, 200)
LADDER += (250, 320, 400, 500, 640, 800, 1000)

THESIS = {"rate": 0.1, "decay": 0.99, "optimism": 0, "playoff": 0}
LEARNERS = {
    "`race`": ("race", {}),
    "`race`, no start repeated": ("race", {}),
    "`halving`": ("halving", {}),
    "`halving`, 2 episodes an entrant": ("halving", {"episodes_per_entrant": 2}),
    "`zero_order`": ("zero_order", {}),
    "`first_order`": ("first_order", {}),
    "`zero_order`, no playoff": ("zero_order", {"playoff": 0}),
    "`zero_order`, greedy": ("zero_order", THESIS),
    "`first_order`, greedy": ("first_order", THESIS),
    "`zero_order`, V from 1, every tick": (
        "zero_order",
        THESIS | {"initial_value": 1, "update": "tick"},
    ),
    "`first_order`, random orders": ("first_order", THESIS | {"random_orders": 1}),
}


@cache
def machine_code(name):
    """Compile a task's logged episode, and a loop that only scores."""
    task = load_task(name)
    quiet = twin_episode(task, episode_loop(stages(task, with_proposals=False)))

    def score(rewards, experience, policy, seed, c):
        for start in range(len(rewards)):
            quiet(experience, policy, None, seed, start, start, c)
            rewards[start] = episode_reward(experience.rewards)

    return compiled(twin_episode(task, episode_loop(stages(task)))), compiled(score)


class Arena:
    """A task with one draw of its distractors, and the scores of the structures met so far."""

    def __init__(self, name, draw, starts):
        self.task, self.starts = load_task(name), starts
        if draw is not None:
            self.task = self.task.configured({"distractors": draw})
        self.free = tuple(range(len(self.task.behaviors)))
        self.episode, self.score = machine_code(name)
        self.experience, self.blank = blank_experience(self.task), make_policy(self.task, ())
        self.values = {}
        if draw is None:
            sizes = range(len(self.free) + 1)
            found = [each for size in sizes for each in permutations(self.free, size)]
            self.value(max(found, key=lambda each: self.rewards(each, 200).mean()))
        else:
            for seed in range(ARGUMENTS.climbs):
                self.value(self.climb(random.Random(seed)))

    def policy(self, structure):
        """Make a structure's policy."""
        return self.blank._replace(structure=np.array(structure, dtype=np.int64))

    def rewards(self, structure, count):
        """Run a structure from the first test starts."""
        rewards, policy = np.empty(count), self.policy(structure)
        self.score(rewards, self.experience, policy, mix(0, TESTS), self.task.record)
        return rewards

    def value(self, structure):
        """Return a structure's mean reward, which joins those known."""
        if structure not in self.values:
            self.values[structure] = self.rewards(structure, self.starts).mean()
        return self.values[structure]

    def climb(self, dice):
        """Hill-climb on the test starts themselves, with tens of times a learner's episodes."""
        orders = [dice.sample(self.free, len(self.free)) for _ in range(60)]
        best = max(orders, key=lambda each: self.rewards(each, 3).mean())
        rewards, stalled = self.rewards(best, 128), 0
        while (stalled := stalled + 1) < 500:
            trial = list(best)
            for _ in range(dice.choice((1, 1, 2, 2, 3))):
                dropping = trial and dice.random() < 0.35
                moved = dice.choice(trial if dropping else self.free)
                trial = [each for each in trial if each != moved]
                if not dropping:
                    trial.insert(dice.randint(0, len(trial)), moved)
            for count, slack in ((2, 0.15), (8, 0.04), (32, 0.01), (128, 0.0)):
                gains = (self.rewards(trial, count) - rewards[:count]) / abs(rewards.mean())
                if gains.mean() < -slack or not (gains.any() or len(trial) < len(best)):
                    break
            else:
                stalled *= gains.mean() < 0.002
                best, rewards = trial, self.rewards(trial, 128)
        return tuple(best)

    def learn(self, label, episodes, seed, scale, shift):
        """Return the structure that a learner ends with."""
        name, options = LEARNERS[label]
        problem = Problem(self.free, (), episodes, seed, repeatable="no start" not in label)
        search = SEARCHES[name](problem, SEARCHES[name].Options(**options))
        experience, c = self.experience, self.task.record
        for number in range(episodes):
            structure, start = search.trial()
            start = number if start is None else start
            self.episode(experience, self.policy(structure), None, seed, number, start, c)
            search.learn(experience._replace(rewards=scale * experience.rewards + shift))
        return search.best()


@cache
def arena(name, draw):
    """Return a task's arena. Those with distractors are many, so score on fewer starts."""
    return Arena(name, draw, ARGUMENTS.starts if draw is None else 500)


@cache
def results(name, label, episodes, scale, shift):
    """Return each seed's arena and mean reward."""
    found = []
    for run in range(ARGUMENTS.seeds):
        draw = DRAWS * ARGUMENTS.sample + run % ARGUMENTS.draws
        place = arena(name, draw if name.endswith("20") else None)
        structure = place.learn(label, episodes, SEEDS * ARGUMENTS.sample + run, scale, shift)
        found.append((place, place.value(structure)))
    return found


def shares(name, label, episodes, scale=1.0, shift=0.0):
    """Return each seed's share of the best reward that any climb or learner has found so far."""
    found = results(name, label, episodes, scale, shift)
    return np.array([value / max(place.values.values()) for place, value in found])


def summary(*arguments):
    """Give the median, the mean with its standard error, and how many seeds reach 95%."""
    each = shares(*arguments)
    error = each.std() / np.sqrt(len(each))
    return f"{np.median(each):.3f}; {each.mean():.3f} ± {error:.3f}; {(each >= 0.95).mean():.0%}"


def needed(name, label):
    """Find the smallest budget whose median reaches 95%."""
    if name.endswith("20") and np.median(shares(name, label, LADDER[-1])) < 0.95:
        return f"over {LADDER[-1]}"
    reached = (each for each in LADDER if np.median(shares(name, label, each)) >= 0.95)
    return str(next(reached, f"over {LADDER[-1]}"))


def table(title, columns, rows):
    """Print a table."""
    print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for label, cells in rows:
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def tables():
    """Yield the title, columns and rows of each table that was asked for."""
    labels = [label for label in LEARNERS if ARGUMENTS.only in label]
    if "shares" in ARGUMENTS.tables:
        columns = [f"`{name}`, {episodes}" for name, episodes in BUDGETS.items()]
        rows = [(each, [summary(name, each, n) for name, n in BUDGETS.items()]) for each in labels]
        yield "Median; mean; seeds at 95%", columns, rows
    columns = [f"`{name}`" for name in LIFTING]
    if "episodes" in ARGUMENTS.tables:
        rivals = [label for label in LEARNERS if label == "`race`" or "halving" in label]
        rows = [(each, [needed(name, each) for name in LIFTING]) for each in rivals]
        yield "Episodes to a median of 95%", columns, rows
    if "rewards" in ARGUMENTS.tables:
        changes = {"as it is": (), "× 100": (100.0, 0.0), "+ 10": (1.0, 10.0)}
        rows = [
            (words, [summary(name, "`race`", 1000, *change) for name in LIFTING])
            for words, change in changes.items()
        ]
        yield "`race` after 1,000, with the reward", columns, rows


def main():
    """Run everything before any share is printed, since any run may raise a best known reward."""
    list(tables())
    print(f"{ARGUMENTS.seeds} seeds, over {ARGUMENTS.draws} draws of the distractors.")
    for each in tables():
        table(*each)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--sample", type=int, default=2, help="which seeds and draws")
    parser.add_argument("--climbs", type=int, default=10, help="climbs to a draw's best known")
    parser.add_argument("--starts", type=int, default=1000, help="without distractors")
    parser.add_argument("--tables", default="shares,episodes,rewards")
    parser.add_argument("--only", default="", help="the learners of the first table")
    ARGUMENTS = parser.parse_args()
    main()
