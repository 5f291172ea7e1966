"""Arbitration for a batch of episodes, whose structures and tables may differ.

Lanes cannot each walk down a structure of their own. So the behaviors are asked in a fixed order,
and each takes control if it is active and stands higher than the controller so far.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.columns import columns
from hbrl.core.experience import NO_ACTION, NOBODY
from hbrl.core.task import Task
from hbrl.subsumption.arbitration import (
    Pick,
    Proposal,
    Propose,
    by_rule,
    by_table,
    idling,
    is_exception,
)
from hbrl.subsumption.memory import recalling
from hbrl.subsumption.policy import WITH_EXCEPTIONS, make_policy, row_count, table_rows

ABSENT = 2**62
"""The layer of a behavior that is not in the structure."""
NO_SUCH_ROW = -2
"""The choice of a behavior whose state is not in its table."""

_MOST_SCANNED = 8
"""Up to this many states, reading them all is quicker than a vector of scattered reads."""


class Policies(NamedTuple):
    """A policy for each lane. None of them explores."""

    layers: Integers
    """(behaviors, lanes): where each one stands, from 0 at the top, or ABSENT."""
    choices: Integers
    """(rows, lanes): the choice in each row of the tables."""
    tuned: Floats
    """(tunables, lanes): the values that the behaviors see."""


class LaneDecision(NamedTuple):
    """Who controls one robot in one lane."""

    controller: int
    layer: int
    choice: int
    command: Any
    active: int
    """The behaviors that were active, as a set of bits."""


Contend = Callable[[LaneDecision, Any, Policies, int, Any], LaneDecision]
"""`contend(so_far, observation, policies, lane, c)`."""


def blank_policies(task: Task, lanes: int) -> Policies:
    """Make room for a task's policies. Each has no layers, and the declared constants."""
    layers = np.full((len(task.behaviors), lanes), ABSENT)
    choices = np.full((row_count(task), lanes), NO_ACTION)
    declared = make_policy(task, ()).tuned[:, np.newaxis]
    return Policies(layers, choices, declared.repeat(lanes, axis=1))


def set_structure(policies: Policies, lane: int, structure: Integers) -> None:
    """Give a lane a structure, top layer first. NOBODY stands for no layer."""
    for behavior in range(len(policies.layers)):
        policies.layers[behavior, lane] = ABSENT
    for layer in range(len(structure)):
        if structure[layer] != NOBODY:
            policies.layers[structure[layer], lane] = layer


def structure_of(policies: Policies, lane: int) -> list[int]:
    """Return a lane's structure, top layer first."""
    layers = policies.layers[:, lane]
    return [int(behavior) for behavior in layers.argsort() if layers[behavior] != ABSENT]


def lane_arbitration(
    task: Task, tabled: Sequence[int]
) -> Callable[[Any, Floats, Policies, int, Any], LaneDecision]:
    """Make `arbitrate(observation, memory, policies, lane, c)`, for this `Policy.tabled`."""
    task, recall = recalling(task)
    idle, zero, contenders = idling(task), task.zero_command, []
    for index, (behavior, rows) in enumerate(zip(task.behaviors, table_rows(task), strict=True)):
        propose = by_rule(behavior.rule, zero)
        if behavior.table and tabled[index]:
            table = by_table(behavior.table, rows.start, zero, _picker(rows))
            propose = _excepted(propose, table) if tabled[index] == WITH_EXCEPTIONS else table
        contenders.append(_contender(index, propose))
    contend, tune, take = _in_turn(contenders), task.tune, columns((len(task.tunables),)).take

    def arbitrate(
        observation: Any, memory: Floats, policies: Policies, lane: int, c: Any
    ) -> LaneDecision:
        tuned = tune(c, take(policies.tuned, lane))
        seen = recall(observation, memory, tuned)
        nobody = LaneDecision(NOBODY, ABSENT, NO_ACTION, idle(seen, c), 0)
        return contend(nobody, seen, policies, lane, tuned)

    return arbitrate


def _excepted(rule: Propose, table: Propose) -> Propose:
    def propose(index: int, seen: Any, column: Any, key: int, c: Any) -> Proposal:
        proposal = table(index, seen, column, key, c)
        return proposal if is_exception(proposal) else rule(index, seen, column, key, c)

    return propose


def _contender(index: int, propose: Propose) -> Contend:
    def contend(
        so_far: LaneDecision, seen: Any, policies: Policies, lane: int, c: Any
    ) -> LaneDecision:
        layer = policies.layers[index, lane]
        _, choice, command = propose(index, seen, (policies.choices, lane), 0, c)
        active = choice != NO_ACTION
        # The next behavior waits only for this minimum, and not for the comparison below.
        top = min(layer, so_far.layer) if active else so_far.layer
        actives = so_far.active | (1 << index) * active
        if active & (layer < so_far.layer):
            return LaneDecision(index, top, choice, command, actives)
        return LaneDecision(so_far.controller, top, so_far.choice, so_far.command, actives)

    return contend


def _in_turn(contenders: Sequence[Contend]) -> Contend:
    """Join contenders in a balanced tree, since a chain would overflow the compiler's stack."""
    if len(contenders) <= 1:
        return contenders[0] if contenders else lambda so_far, _seen, _policies, _lane, _c: so_far
    half = len(contenders) // 2
    first, second = _in_turn(contenders[:half]), _in_turn(contenders[half:])

    def both(
        so_far: LaneDecision, seen: Any, policies: Policies, lane: int, c: Any
    ) -> LaneDecision:
        return second(first(so_far, seen, policies, lane, c), seen, policies, lane, c)

    return both


def _picker(rows: range) -> Pick:
    first, last = rows.start, rows.stop - 1

    def scan(column: tuple[Integers, int], row: int, _draw: float) -> int:
        (choices, lane), choice = column, NO_SUCH_ROW
        for other in range(first, last + 1):
            found = choices[other, lane]
            choice = found if other == row else choice
        return choice

    def look_up(column: tuple[Integers, int], row: int, _draw: float) -> int:
        choices, lane = column
        return int(choices[row, lane]) if first <= row <= last else NO_SUCH_ROW

    return scan if len(rows) <= _MOST_SCANNED else look_up
