"""Between a policy's tables as the arbiter has them, and as a file gives them: in words."""

from collections.abc import Mapping, Sequence

from hbrl.core.behavior import Behavior
from hbrl.core.errors import InputError, unknown
from hbrl.core.task import Task
from hbrl.subsumption.policy import Policy, choices_of, table_rows

LISTED_STATES = 12
"""How many of a table's states a refusal lists."""


def check_states(table: Mapping[str, str], states: Sequence[str], where: str) -> None:
    """Refuse a table that names a state which is not among `states`."""
    known = set(states)
    for state in table:
        if state not in known:
            some = [*states][:LISTED_STATES] + ["..."] * (len(states) > LISTED_STATES)
            raise InputError(where + unknown("state", state, some))


def tables_in_words(
    task: Task, policy: Policy, follows: int, usual: int
) -> dict[str, dict[str, str]]:
    """Return the tables of the behaviors with this `Policy.tabled`, less the `usual` choice."""
    chosen = choices_of(policy.tables)
    return {
        behavior.name: {
            state: behavior.table.choices[chosen[row]]
            for state, row in zip(behavior.table.states, rows, strict=True)
            if chosen[row] != usual
        }
        for behavior, rows, tabled in zip(
            task.behaviors, table_rows(task), policy.tabled, strict=True
        )
        if tabled == follows and behavior.table
    }


def tables_in_numbers(
    task: Task, tables: Mapping[str, Mapping[str, str]], usual: int, where: str
) -> dict[int, list[int]]:
    """Undo `tables_in_words`, and refuse an unknown name."""
    return {
        index: _choices(task.behaviors[index], table, usual, f"{where}.{name}: ")
        for index, (name, table) in zip(task.indices(tables, where), tables.items(), strict=True)
    }


def _choices(behavior: Behavior, table: Mapping[str, str], usual: int, where: str) -> list[int]:
    if behavior.table is None:
        raise InputError(f"{where}this behavior has no table")
    states, choices = dict.fromkeys(behavior.table.states), behavior.table.choices
    check_states(table, behavior.table.states, where)
    for choice in table.values():
        if choice not in choices:
            raise InputError(where + unknown("action", choice, choices))
    return [choices.index(table[state]) if state in table else usual for state in states]
