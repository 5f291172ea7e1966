from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.behavior import Behavior
from hbrl.core.compiling import compiled
from hbrl.core.experience import NO_ACTION, NO_STATE, NOBODY
from hbrl.robots.lifts.twin import HIGHEST, LOWEST, MIDDLE, Observation
from hbrl.subsumption.arbitration import arbitration, choose, proposals
from hbrl.subsumption.policy import make_policy, table_rows
from hbrl.tasks import load_task

LIFTING = load_task("lifting")
PUSH_MORE, DONT_GO_FAST, STOP, HURRY_UP, SLOW_DOWN = range(5)

ON_THE_WAY = Observation(height=2.0, speed=0.5, tilt=0.0, rank=MIDDLE)
AT_THE_GOAL = ON_THE_WAY._replace(height=3.0)
LAGGING_AT_THE_GOAL = AT_THE_GOAL._replace(tilt=20.0, rank=LOWEST)


def decide(structure, observation, choices=None, task=LIFTING):
    policy = make_policy(task, structure, choices)
    controller, command = arbitration(task)(observation, policy, 0, task.record)
    return controller, command.speed


def with_stop_state(state):
    stop = LIFTING.behaviors[STOP]
    return replace(LIFTING, behaviors=[replace(stop, table=replace(stop.table, state=state))])


def test_the_highest_active_behavior_controls():
    assert decide([HURRY_UP, STOP, PUSH_MORE], LAGGING_AT_THE_GOAL) == (HURRY_UP, 1.0)
    assert decide([STOP, HURRY_UP, PUSH_MORE], LAGGING_AT_THE_GOAL) == (STOP, 0.0)


def test_no_action_hands_control_down():
    assert decide([HURRY_UP, STOP, PUSH_MORE], AT_THE_GOAL) == (STOP, 0.0)
    assert decide([HURRY_UP, STOP, PUSH_MORE], ON_THE_WAY) == (PUSH_MORE, 1.0)


def test_a_behavior_outside_the_structure_never_controls():
    assert decide([PUSH_MORE], AT_THE_GOAL) == (PUSH_MORE, 1.0)


@pytest.mark.parametrize("structure", [[], [STOP, SLOW_DOWN]])
def test_with_no_active_behavior_the_task_idles(structure):
    assert decide(structure, ON_THE_WAY) == (NOBODY, ON_THE_WAY.speed)
    assert decide(structure, ON_THE_WAY, task=replace(LIFTING, idle=None)) == (NOBODY, 0.0)


def test_a_table_takes_the_place_of_the_rule():
    contrary = {STOP: [1, NO_ACTION]}
    assert decide([STOP, PUSH_MORE], ON_THE_WAY, contrary) == (STOP, 0.0)
    assert decide([STOP, PUSH_MORE], AT_THE_GOAL, contrary) == (PUSH_MORE, 1.0)


def test_a_behavior_that_chooses_no_action_is_still_excited():
    policy = make_policy(LIFTING, [STOP], {STOP: [1, NO_ACTION]})
    proposal = proposals(LIFTING)(STOP, AT_THE_GOAL, policy, 0, LIFTING.record)
    assert (proposal.state, proposal.choice) == (table_rows(LIFTING)[STOP][1], NO_ACTION)


def test_a_behavior_outside_its_states_is_not_excited():
    task = with_stop_state(lambda o, c: None)
    proposal = proposals(task)(0, AT_THE_GOAL, make_policy(task, [0], {0: [1, 1]}), 0, task.record)
    assert (proposal.state, proposal.choice) == (NO_STATE, NO_ACTION)


@pytest.mark.parametrize("state", [-1, 2])
def test_a_state_that_the_table_lacks_is_an_error(state):
    with pytest.raises(IndexError, match="its table lacks"):
        decide([0], AT_THE_GOAL, {0: [1, 1]}, with_stop_state(lambda o, c: state))


def test_each_choice_gets_its_share_of_the_draws():
    tables = np.array([[0.25, 0.0, 0.5, 0.25]])
    chosen = [choose(tables, 0, 4, draw) for draw in np.arange(8) / 8]
    assert chosen == [0, 0, 2, 2, 2, 2, 3, 3]


def test_behaviors_explore_independently():
    policy = make_policy(LIFTING, [STOP, PUSH_MORE], {STOP: [1, 1], PUSH_MORE: [1]})
    policy.tables[:] = 0.5
    arbitrate, c = compiled(arbitration(LIFTING)), LIFTING.record
    controllers = [arbitrate(AT_THE_GOAL, policy, key, c)[0] for key in range(4000)]
    shares = [controllers.count(each) / 4000 for each in (STOP, PUSH_MORE, NOBODY)]
    assert shares == pytest.approx([0.5, 0.25, 0.25], abs=0.03)


def above(height):
    return Behavior(f"above_{height}", lambda o, c: height if o.height > height else None)


@given(st.lists(st.integers(0, 39), unique=True), st.floats(-1, 41))
def test_any_of_forty_behaviors_can_control(structure, height):
    task = replace(LIFTING, behaviors=[above(each) for each in range(40)])
    active = [(each, each) for each in structure if height > each]
    observation = ON_THE_WAY._replace(height=height, rank=HIGHEST)
    assert decide(structure, observation, task=task) == [*active, (NOBODY, 0.5)][0]
