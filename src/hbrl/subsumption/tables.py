"""Which tables may be learned or evolved, and how large they may be."""

import json
from collections.abc import Iterable

import numpy as np

from hbrl.core.arrays import Integers
from hbrl.core.behavior import Table
from hbrl.core.errors import InputError
from hbrl.core.experience import NO_ACTION
from hbrl.core.task import Task
from hbrl.subsumption.policy import (
    AS_RULE,
    BY_RULE,
    BY_TABLE,
    WITH_EXCEPTIONS,
    Policy,
    choices_of,
    row_count,
    table_rows,
    with_choices,
)

MAX_ENTRIES = 40_000
"""The most that all the tables' states, times the most choices of any, may come to."""
MAX_WORDS = 700_000
"""The most bytes that the tables may take in a policy file, with an action in every state."""


def learnable(task: Task, behaviors: Iterable[int]) -> tuple[int, ...]:
    """Return those of `behaviors` that have a table, and refuse if there are none."""
    check_tables(task)
    tabled = tuple(index for index, each in enumerate(task.behaviors) if each.table)
    if not tabled:
        raise InputError(
            f"task: no behavior of {task.name} has a table to learn; learn its structure instead"
        )
    found = tuple(sorted(set(tabled) & set(behaviors)))
    if not found:
        raise InputError(
            f"learn: the behaviors with a table ({', '.join(task.names(tabled))}) are all pinned"
            " or left out of the structure, so there is no table to learn"
        )
    return found


def ready_to_learn(
    task: Task, start: Policy, behaviors: Iterable[int], from_scratch: bool
) -> Policy:
    """Return the policy that the learning of some tables begins with.

    Args:
        task: The task.
        start: The user's policy.
        behaviors: Those whose tables will be learned.
        from_scratch: True empties those tables. False gives each behavior that follows its rule a
            table that leaves every choice to it, so that the policy acts exactly as before.
    """
    tabled, choices, rows = start.tabled.copy(), choices_of(start.tables), table_rows(task)
    blank = (BY_TABLE, NO_ACTION) if from_scratch else (WITH_EXCEPTIONS, AS_RULE)
    for behavior in behaviors:
        if from_scratch or tabled[behavior] == BY_RULE:
            tabled[behavior], choices[rows[behavior]] = blank
    return with_choices(start._replace(tabled=tabled), choices)


def choice_counts(task: Task, behaviors: Iterable[int]) -> Integers:
    """Return, for each row of a policy's tables, its number of choices: 0 outside `behaviors`."""
    rows = table_rows(task)
    counts = np.zeros(row_count(task), dtype=np.int64)
    for behavior in behaviors:
        if table := task.behaviors[behavior].table:
            counts[rows[behavior]] = len(table.choices)
    return counts


def check_tables(task: Task) -> None:
    """Refuse tables whose policy could not be written to a file and read back."""
    tables = {each.name: each.table for each in task.behaviors if each.table}
    states = sum(len(table.states) for table in tables.values())
    width = max((len(table.choices) for table in tables.values()), default=0)
    if states * width > MAX_ENTRIES:
        raise InputError(
            f"task: the tables of {task.name} have {states:,} states of up to {width} choices,"
            f" which is more than the limit of {MAX_ENTRIES:,} entries"
        )
    size = sum(map(_written_size, tables.values()))
    if size > MAX_WORDS:
        raise InputError(
            f"task: the states and actions of {task.name} take {size:,} bytes to write, which is"
            f" more than the limit of {MAX_WORDS:,}; give them shorter words"
        )
    for name, table in tables.items():
        if any(len(set(words)) < len(words) for words in (table.states, table.choices)):
            raise InputError(f"task: the table of {name} has two states or choices of one name")


def _written_size(table: Table) -> int:
    """Allow for quotes, escapes and each line's indent."""
    states = json.dumps(list(table.states)).replace("'", "''")
    action = max(len(json.dumps(words).replace("'", "''")) for words in table.choices)
    return len(states) + len(table.states) * (action + 8)
