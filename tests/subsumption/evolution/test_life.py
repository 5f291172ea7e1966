import numpy as np
import pytest

from hbrl.core.compiling import compiled
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.evolution.life import Lives, Terms, living
from hbrl.subsumption.policy import make_policy
from hbrl.tasks import load_task

TASK = load_task("lifting")
PUSH, STOP = TASK.indices(["push_more", "stop"])
POLICY = make_policy(TASK, [STOP, PUSH], {PUSH: [1], STOP: [0, 1]})


def live(fixed, free, values, episodes, scored, tenure=0.0):
    lives = Lives(
        choices=POLICY.tables.argmax(axis=1)[None],
        fixed=np.array([fixed + [NOBODY] * (5 - len(fixed))]),
        values=np.reshape(np.array(values, float), (1, len(free), len(free))),
        seeds=np.array([mix(0, TESTS)]),
    )
    terms = Terms(np.array(free, np.int64), np.full(len(free), tenure), episodes, scored)
    return compiled(living(TASK))(lives, terms, POLICY, blank_experience(TASK), TASK.record)


def test_a_life_is_scored_on_its_last_episodes_as_any_policy_is():
    results, scores = live([STOP, PUSH], [], [], 7, 3), evaluate(TASK, POLICY, 7)
    assert results.reward == pytest.approx([scores.reward[-3:].mean()])
    assert results.performance == pytest.approx([scores.performance[-3:].mean()])
    assert results.earned.sum() == pytest.approx(results.reward[0])
    assert np.flatnonzero(results.earned[0]).tolist() == [PUSH, STOP]


def test_a_life_starts_from_its_values_and_leaves_a_structure_that_earns_less():
    # Pushing for ever earns nothing by the end of an episode, and `stop` has not been tried on top.
    values = [[1.0, 0.05], [0.05, 0.05]]
    assert live([], [PUSH, STOP], values, 1, 1).structures[0, :3].tolist() == [PUSH, STOP, NOBODY]
    assert live([], [PUSH, STOP], values, 5, 1).structures[0, :3].tolist() == [STOP, PUSH, NOBODY]


@pytest.mark.parametrize(("tenure", "second"), [(0.0, NOBODY), (1.0, PUSH)])
def test_a_behavior_that_loses_reward_keeps_a_layer_only_with_tenure(tenure, second):
    results = live([], [PUSH, STOP], [[-0.5, 0.5], [-0.5, 0.0]], 1, 1, tenure)
    assert results.structures[0, :2].tolist() == [STOP, second]
