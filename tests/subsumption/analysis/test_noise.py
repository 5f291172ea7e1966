import numpy as np
import pytest

from hbrl.subsumption.analysis.noise import ERRORS, Misled, margins, reach
from hbrl.subsumption.behaviors.credit import Memory
from hbrl.subsumption.behaviors.learner import BehaviorLearner, BehaviorOptions
from hbrl.subsumption.learner import Trainer
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task


def test_margins_worked_by_hand():
    values = np.array([[1.0, 4.0, 2.5], [-3.0, -1.0, 0.0], [0.0, 0.0, 0.0]])
    memory = Memory(values, abs(values), np.array([3, 2, 3]), np.zeros(2))
    np.testing.assert_equal(margins(memory), [1.5, 2.0, np.nan])


def test_reach():
    assert [reach(discount, 100) for discount in (0, 0.5, 1)] == [1, 2, 100]


@pytest.mark.parametrize("discount", [0.0, 0.8])
@pytest.mark.parametrize("kind", ERRORS)
def test_the_bounds_hold_on_the_same_experience(kind, discount):
    task, size, random = load_task("lifting"), 0.02, np.random.default_rng(0)
    start, options = make_policy(task, task.indices(task.hand_design)), {"discount": discount}
    true, wrong = (BehaviorLearner(task, range(5), BehaviorOptions(**options)) for _ in range(2))
    misled = Misled(wrong, lambda seen: size * ERRORS[kind](seen, true.best(start), random))
    trainer = Trainer(task, start, [misled, true], seed=0)  # the later one's plan is what runs
    for episode in range(30):
        trainer.run(episode)

    bound = size * reach(discount, task.constants.ticks)
    moved = abs(true.memory.values - wrong.memory.values).max()
    assert (0.9 * bound if kind == "bias" else 0) < moved <= bound * (1 + 1e-9)
    changed = (true.best(start).tables != wrong.best(start).tables).any(axis=1)
    safe = margins(true.memory) > 2 * bound
    assert safe.any()
    assert not changed[safe].any()
    assert changed.any() or kind != "adversary"
