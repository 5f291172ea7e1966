"""A subsumption policy as the arbiter runs it: a structure, tables and tuned constants."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NO_ACTION
from hbrl.core.task import Task


class Policy(NamedTuple):
    """Everything that decides a robot's command."""

    structure: Integers
    """(layers,): behaviors, top layer first."""
    tabled: NDArray[np.bool_]
    """(behaviors,): whether each one follows its table, and not its rule."""
    tables: Floats
    """(rows, choices): the probability of each choice, in each state of each behavior."""
    tuned: Floats = np.zeros(0)
    """(tunables,): the value that the behaviors see of each of the task's `tunables`."""


def table_rows(task: Task) -> list[range]:
    """Return the rows of `Policy.tables` that each behavior owns, one for each of its states."""
    sizes = [len(behavior.table.states) if behavior.table else 0 for behavior in task.behaviors]
    return [range(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)]


def make_policy(
    task: Task, structure: Sequence[int], choices: Mapping[int, Sequence[int]] | None = None
) -> Policy:
    """Make a policy that never explores, and has the declared constants.

    Args:
        task: The task.
        structure: Behaviors, top layer first.
        choices: For each behavior that follows its table, its choice in each state.
    """
    rows = table_rows(task)
    width = max((len(each.table.choices) for each in task.behaviors if each.table), default=1)
    chosen = np.full(rows[-1].stop, NO_ACTION)
    tabled = np.zeros(len(task.behaviors), dtype=np.bool_)
    for behavior, table in (choices or {}).items():
        tabled[behavior] = True
        chosen[rows[behavior]] = table
    declared = np.array([each.value for each in task.tunables], dtype=float)
    return Policy(np.array(structure, dtype=np.int64), tabled, np.eye(width)[chosen], declared)
