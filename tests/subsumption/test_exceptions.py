"""A behavior that follows its rule, except in the states for which its table has a choice."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.behavior import Behavior, Table
from hbrl.core.compiling import compiled
from hbrl.core.experience import NO_ACTION, NO_STATE
from hbrl.subsumption.arbitration import proposals
from hbrl.subsumption.batch_arbitration import blank_policies, lane_arbitration, set_structure
from hbrl.subsumption.policy import AS_RULE, WITH_EXCEPTIONS, choices_of, make_policy
from hbrl.tasks import load_task

LIFTING = load_task("lifting")
COARSE = Table(
    lambda o, c: int(o.height) if o.height < 2 else None,
    ["low", "high"],
    {"up": lambda o, c: 10.0, "down": lambda o, c: -10.0},
)
"""It has no state from a height of 2, and its rule changes its mind inside each state."""
TASK = replace(
    LIFTING,
    behaviors=[Behavior("only", lambda o, c: o.height if o.height % 1 > 0.5 else None, COARSE)],
)
IN_LANES = compiled(lane_arbitration(TASK, [WITH_EXCEPTIONS]))


@given(st.floats(0, 3), st.lists(st.integers(AS_RULE, 2), min_size=2, max_size=2))
def test_the_rule_decides_wherever_the_table_makes_no_choice(height, choices):
    seen, policy = TASK.observation(height, 0.0, 0.0, 0.0), make_policy(TASK, [0], {}, {0: choices})
    own = choices[int(height)] if height < 2 else AS_RULE
    speed = [0.0, 10.0, -10.0, height if height % 1 > 0.5 else 0.0][own]
    proposal = proposals(TASK)(0, seen, policy, 0, TASK.record)
    assert (proposal.command.speed, proposal.choice != NO_ACTION) == (speed, speed != 0)
    assert proposal.state == (int(height) if height < 2 else NO_STATE)

    lanes = blank_policies(TASK, 1)
    lanes.choices[:, 0] = choices_of(policy.tables)
    set_structure(lanes, 0, policy.structure)
    decision = IN_LANES(seen, np.zeros(0), lanes, 0, TASK.record)
    assert (decision.command.speed, decision.controller == 0) == (speed, speed != 0)


def test_a_rule_that_acts_in_a_state_is_logged_after_the_tables_own_choices():
    policy = make_policy(TASK, [0], {}, {0: [AS_RULE, AS_RULE]})
    seen = TASK.observation(*np.full(4, 0.75))
    assert proposals(TASK)(0, seen, policy, 0, TASK.record).choice == len(COARSE.choices)
