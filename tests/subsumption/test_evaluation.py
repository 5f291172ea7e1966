import numpy as np

from hbrl.core.columns import LANES
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task

TASK = load_task("lifting")
DESIGN = make_policy(TASK, TASK.indices(TASK.hand_design))


def test_an_episode_scores_the_same_alone_and_in_a_batch():
    few, many = (
        np.array(evaluate(TASK, DESIGN, n, seed=3)[:2]) for n in (LANES - 1, 2 * LANES + 5)
    )
    np.testing.assert_array_equal(few, many[:, : LANES - 1])
    assert not np.array_equal(many[:, :5], many[:, -5:])


def test_a_policy_that_explores_does_so_in_a_long_evaluation_too():
    policy = make_policy(TASK, [0], {0: [1]})
    policy.tables[0] = 0.99, 0.01
    few, many = (np.array(evaluate(TASK, policy, n)[:2]) for n in (5, LANES))
    np.testing.assert_array_equal(few, many[:, :5])


def test_a_changed_constant_takes_effect():
    heavier = TASK.configured({"rise_weight": 6})
    usual, changed = (evaluate(task, DESIGN, LANES) for task in (TASK, heavier))
    assert (changed.reward > usual.reward).all()
    np.testing.assert_array_equal(changed.performance, usual.performance)
