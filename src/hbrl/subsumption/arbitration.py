"""Who controls: the highest layer whose behavior is excited and does not choose NoAction."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats, named
from hbrl.core.behavior import Behavior, Rule
from hbrl.core.experience import NO_ACTION, NO_STATE, NOBODY
from hbrl.core.randomness import fraction, mix
from hbrl.core.task import Task
from hbrl.subsumption.policy import Policy, table_rows


class Proposal(NamedTuple):
    """What one behavior would have one robot do."""

    state: int
    choice: int
    command: Any


Propose = Callable[[int, Any, Policy, int, Any], Proposal]
"""`propose(behavior, observation, policy, key, c)`; the key names the robot's tick."""
Arbitrate = Callable[[Any, Policy, int, Any], tuple[int, Any]]
"""`arbitrate(observation, policy, key, c)` gives the controller and its command."""


def arbitration(task: Task) -> Arbitrate:
    """Make the function that decides one robot's command."""
    propose, zero = proposals(task), task.zero_command
    idle = task.idle or (lambda _observation, _c: zero)

    def arbitrate(observation: Any, policy: Policy, key: int, c: Any) -> tuple[int, Any]:
        for layer in range(len(policy.structure)):
            behavior = policy.structure[layer]
            proposal = propose(behavior, observation, policy, key, c)
            if proposal.choice != NO_ACTION:
                return behavior, proposal.command
        return NOBODY, named(zero, idle(observation, c))

    return arbitrate


def proposals(task: Task) -> Propose:
    """Make the function that asks any of a task's behaviors for its proposal."""
    pairs = zip(task.behaviors, table_rows(task), strict=True)
    return _by_index([_proposer(behavior, rows, task.zero_command) for behavior, rows in pairs])


def choose(tables: Floats, row: int, count: int, draw: float) -> int:
    """Pick one of a row's first `count` choices by their probabilities, for a draw in [0, 1)."""
    for choice in range(count - 1):
        draw -= tables[row, choice]
        if draw < 0.0:
            return choice
    return count - 1


def _proposer(behavior: Behavior, rows: range, zero: Any) -> Propose:
    rule = behavior.rule

    def by_rule(_index: int, observation: Any, _policy: Policy, _key: int, c: Any) -> Proposal:
        command = rule(observation, c)
        if command is None:
            return Proposal(NO_STATE, NO_ACTION, zero)
        return Proposal(NO_STATE, 1, named(zero, command))

    if behavior.table is None:
        return by_rule
    locate, first, last = behavior.table.state, rows.start, rows.stop - 1
    act = _by_index([_action(each, zero) for each in behavior.table.actions.values()])
    count = len(behavior.table.choices)

    def by_table(index: int, observation: Any, policy: Policy, key: int, c: Any) -> Proposal:
        if not policy.tabled[index]:
            return by_rule(index, observation, policy, key, c)
        state = locate(observation, c)
        if state is None:
            return Proposal(NO_STATE, NO_ACTION, zero)
        row = first + int(state)
        if not first <= row <= last:
            raise IndexError("a behavior's state function gave a state that its table lacks")
        choice = choose(policy.tables, row, count, fraction(mix(key, index)))
        if choice == NO_ACTION:
            return Proposal(row, NO_ACTION, zero)
        return Proposal(row, choice, act(choice - 1, observation, policy, key, c))

    return by_table


def _action(rule: Rule, zero: Any) -> Callable[[int, Any, Policy, int, Any], Any]:
    return lambda _index, observation, _policy, _key, c: named(zero, rule(observation, c))


def _by_index(
    options: Sequence[Callable[[int, Any, Policy, int, Any], Any]], first: int = 0
) -> Callable[[int, Any, Policy, int, Any], Any]:
    """Join functions into one that calls the one its first argument counts to.

    Compiled code cannot index a list of functions, and a chain would overflow the compiler's
    stack, so they are joined in a balanced tree.
    """
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    middle = first + half
    lower, upper = _by_index(options[:half], first), _by_index(options[half:], middle)

    def either(index: int, observation: Any, policy: Policy, key: int, c: Any) -> Any:
        if index < middle:
            return lower(index, observation, policy, key, c)
        return upper(index, observation, policy, key, c)

    return either
