"""A subsumption policy as the arbiter runs it: a structure, tables and tuned constants."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NO_ACTION
from hbrl.core.task import BehaviorSet

BY_RULE, BY_TABLE, WITH_EXCEPTIONS = range(3)
"""What a behavior follows: its rule; its table alone; or its rule, except in the rows of its table
that make a choice. The last also follows its rule wherever its table has no state."""
AS_RULE = -1
"""The choice of a row that leaves the decision to its behavior's rule."""


class Policy(NamedTuple):
    """Everything that decides a robot's command."""

    structure: Integers
    """(layers,): behaviors, top layer first."""
    tabled: NDArray[np.int8]
    """(behaviors,): BY_RULE, BY_TABLE or WITH_EXCEPTIONS."""
    tables: Floats
    """(rows, choices): the probability of each choice, in each state of each behavior. What a
    row's probabilities leave of 1 goes to the rule."""
    tuned: Floats
    """(tunables,): the value that the behaviors see of each of the task's `tunables`."""


def table_rows(task: BehaviorSet) -> list[range]:
    """Return the rows of `Policy.tables` that each behavior owns, one for each of its states."""
    sizes = [len(behavior.table.states) if behavior.table else 0 for behavior in task.behaviors]
    return [range(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def row_count(task: BehaviorSet) -> int:
    """Return how many rows `Policy.tables` has."""
    return sum(map(len, table_rows(task)))


def choices_of(tables: Floats) -> Integers:
    """Return the likeliest choice of each row, or AS_RULE where it makes none."""
    return np.where(tables.any(axis=1), tables.argmax(axis=1), AS_RULE)


def with_choices(policy: Policy, choices: Integers) -> Policy:
    """Return the policy with tables that always make these choices, one a row."""
    chosen = choices[:, np.newaxis] == np.arange(policy.tables.shape[1])
    return policy._replace(tables=chosen.astype(float))


def make_policy(
    task: BehaviorSet,
    structure: Sequence[int],
    choices: Mapping[int, Sequence[int]] | None = None,
    exceptions: Mapping[int, Sequence[int]] | None = None,
) -> Policy:
    """Make a policy that never explores, and has the declared constants.

    Args:
        task: The task.
        structure: Behaviors, top layer first.
        choices: For each behavior that follows its table, its choice in each state.
        exceptions: The same for each that has exceptions to its rule, with AS_RULE elsewhere.
    """
    rows = table_rows(task)
    width = max((len(each.table.choices) for each in task.behaviors if each.table), default=1)
    chosen = np.full(row_count(task), NO_ACTION)
    tabled = np.zeros(len(task.behaviors), dtype=np.int8)
    for follows, tables in ((BY_TABLE, choices), (WITH_EXCEPTIONS, exceptions)):
        for behavior, table in (tables or {}).items():
            tabled[behavior], chosen[rows[behavior]] = follows, table
    declared = np.array([each.value for each in task.tunables], dtype=float)
    blank = Policy(np.array(structure, dtype=np.int64), tabled, np.zeros((0, width)), declared)
    return with_choices(blank, chosen)
