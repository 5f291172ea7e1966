"""The searches on the built-in tasks, as `hbrl train` runs them."""

from dataclasses import replace

import numpy as np
import pytest

from hbrl.core.errors import InputError
from hbrl.core.experience import MAX_BEHAVIORS, check_size
from hbrl.runs.families import start_training
from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.structure import SEARCHES
from hbrl.tasks import load_task


def learned(experiment, **values):
    given = [*from_experiment(experiment), *(Given(*each) for each in values.items())]
    training = start_training(resolve(given))
    for step in range(training.steps):
        training.advance(step, map)
    return training.policy()


@pytest.mark.parametrize("name", ["race", "zero_order"])
def test_fifty_episodes_of_lifting_reach_95_percent_on_18_seeds_of_20(name):
    task = load_task("lifting")

    def reward(names):
        return evaluate(task, make_policy(task, task.indices(names)), 500).reward.mean()

    found = [learned("lifting-structure", learner=name, seed=seed) for seed in range(20)]
    best = reward(["hurry_up", "stop", "push_more"])
    assert sum(reward(each.structure) >= 0.95 * best for each in found) >= 18


@pytest.mark.parametrize("name", SEARCHES)
def test_the_optimum_of_rings_is_found(name):
    policy = learned("rings-structure", learner=name)
    assert policy.structure == ["ring_3", "ring_2", "ring_1", "ring_0"]


def test_the_race_leaves_out_layers_that_never_mattered():
    hand = {"format": 1, "task": "lifting", "structure": ["stop", "push_more", "slow_down"]}
    policy = learned("structure", learner="race", policy=hand, episodes=3)
    assert policy.structure == ["stop", "push_more"]


def test_the_race_keeps_a_layer_that_was_never_active_and_marks_it():
    hand = {"format": 1, "task": "lifting", "structure": ["dont_go_fast", "stop", "push_more"]}
    policy = learned("structure", learner="race", policy=hand, episodes=3)
    assert (policy.structure[0], policy.untested) == ("dont_go_fast", ["dont_go_fast"])


def test_scores_are_not_carried_over_to_other_constants():
    first = learned("lifting-structure").values()
    same, other = (
        start_training(
            resolve(
                [
                    *from_experiment("lifting-structure"),
                    Given("policy", first),
                    Given("goal", goal),
                    Given("test_episodes", 0),
                ]
            )
        ).state()["structure"]["entrants"]
        for goal in (3.0, 3.5)
    )
    assert same[0]["rewards"]
    assert [each["rewards"] for each in other] == [[]]


@pytest.mark.parametrize("name", ["lifting-20", "lifting-incremental-20"])
def test_distractors_follow_their_seed(name):
    def proposals(draw):
        task = load_task(name).configured({"distractors": draw})
        rows = np.random.default_rng(0).integers(0, (5, 6, 45, 3), (50, 4)).tolist()
        seen = [task.observation(*row) for row in rows]
        return [tuple(each.rule(o, task.constants) for o in seen) for each in task.behaviors]

    first, second = proposals(0), proposals(1)
    assert first == proposals(0)
    assert first[:5] == second[:5]
    assert len({*first[5:], *second[5:]}) > 25


def test_too_many_behaviors_are_refused():
    task = load_task("rings")
    check_size(replace(task, behaviors=task.behaviors[:1] * MAX_BEHAVIORS))
    with pytest.raises(InputError, match="61 behaviors, more than the limit of 60"):
        check_size(replace(task, behaviors=task.behaviors[:1] * (MAX_BEHAVIORS + 1)))
