"""Who controls: the highest layer whose behavior is excited and does not choose NoAction."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats, named
from hbrl.core.behavior import Behavior, Rule, Table
from hbrl.core.experience import NO_ACTION, NO_STATE, NOBODY
from hbrl.core.randomness import fraction, mix
from hbrl.core.task import BehaviorSet
from hbrl.subsumption.policy import AS_RULE, WITH_EXCEPTIONS, Policy, table_rows


class Proposal(NamedTuple):
    """What one behavior would have one robot do."""

    state: int
    choice: int
    command: Any


Propose = Callable[[int, Any, Any, int, Any], Proposal]
"""`propose(behavior, observation, policy, key, c)`; the key names the robot's tick, and `c` is
tuned."""
Arbitrate = Callable[[Any, Policy, int, Any], tuple[int, Any]]
"""`arbitrate(observation, policy, key, c)` gives the controller and its command."""
Option = Callable[[int, Any, Any, Any, Any], Any]
Pick = Callable[[Any, int, float], int]
"""`pick(policy, row, draw)` gives a behavior's choice in one of its rows of the tables."""

MISSING_STATE = "a behavior's state function gave a state that its table lacks"


def arbitration(task: BehaviorSet) -> Arbitrate:
    """Make the function that decides one robot's command."""
    propose, idle, tune = proposals(task), idling(task), task.tune

    def arbitrate(observation: Any, policy: Policy, key: int, c: Any) -> tuple[int, Any]:
        tuned = tune(c, policy.tuned)
        for layer in range(len(policy.structure)):
            behavior = policy.structure[layer]
            proposal = propose(behavior, observation, policy, key, tuned)
            if proposal.choice != NO_ACTION:
                return behavior, proposal.command
        return NOBODY, idle(observation, c)

    return arbitrate


def proposals(task: BehaviorSet) -> Propose:
    """Make the function that asks any of a task's behaviors for its proposal."""
    pairs = zip(task.behaviors, table_rows(task), strict=True)
    proposers = [_proposer(behavior, rows, task.zero_command) for behavior, rows in pairs]
    # With no behaviors it is never called, but must still compile.
    return by_index(proposers or [by_rule(lambda _o, _c: None, task.zero_command)])


def idling(task: BehaviorSet) -> Rule:
    """Make the rule that gives the command when no behavior is active."""
    idle, zero = task.idle, task.zero_command
    if idle is None:
        return lambda _observation, _c: zero
    return lambda observation, c: named(zero, idle(observation, c))


def choose(tables: Floats, row: int, count: int, draw: float) -> int:
    """Pick one of a row's first `count` choices, or else AS_RULE, for a draw in [0, 1)."""
    choice = 0
    for passed in range(count):
        draw -= tables[row, passed]
        choice += int(draw >= 0.0)
    return AS_RULE if choice == count else choice


def by_rule(rule: Rule, zero: Any) -> Propose:
    """Make the proposals of a behavior that follows its rule."""

    def propose(_index: int, observation: Any, _policy: Any, _key: int, c: Any) -> Proposal:
        command = rule(observation, c)
        if command is None:
            return Proposal(NO_STATE, NO_ACTION, zero)
        return Proposal(NO_STATE, 1, named(zero, command))

    return propose


def by_table(table: Table, first_row: int, zero: Any, pick: Pick) -> Propose:
    """Make the proposals of a behavior that follows its table."""
    locate = table.state
    act = by_index([_action(each, zero) for each in table.actions.values()])

    def propose(index: int, observation: Any, policy: Any, key: int, c: Any) -> Proposal:
        state = locate(observation, c)
        if state is None:
            return Proposal(NO_STATE, NO_ACTION, zero)
        row = first_row + int(state)
        choice = pick(policy, row, fraction(mix(key, index)))
        if choice <= NO_ACTION:
            return Proposal(row, choice, zero)
        return Proposal(row, choice, act(choice - 1, observation, policy, key, c))

    return propose


def is_exception(proposal: Proposal) -> bool:
    """Whether a table has made a choice of its own, which goes before its behavior's rule."""
    outside = (proposal.state == NO_STATE) & (proposal.choice == NO_ACTION)
    return not (outside | (proposal.choice == AS_RULE))


def by_index(options: Sequence[Option], first: int = 0) -> Option:
    """Join functions into one that calls the one its first argument counts to.

    Compiled code cannot index a list of functions, and a chain would overflow the compiler's
    stack, so they are joined in a balanced tree.
    """
    if len(options) == 1:
        return options[0]
    half = len(options) // 2
    middle = first + half
    lower, upper = by_index(options[:half], first), by_index(options[half:], middle)

    def either(index: int, observation: Any, policy: Any, key: Any, c: Any) -> Any:
        if index < middle:
            return lower(index, observation, policy, key, c)
        return upper(index, observation, policy, key, c)

    return either


def _proposer(behavior: Behavior, rows: range, zero: Any) -> Propose:
    ruled = by_rule(behavior.rule, zero)
    if behavior.table is None:
        return ruled
    first, end, count = rows.start, rows.stop, len(behavior.table.choices)

    def pick(policy: Policy, row: int, draw: float) -> int:
        if not first <= row < end:
            raise IndexError(MISSING_STATE)
        return choose(policy.tables, row, count, draw)

    tabled = by_table(behavior.table, first, zero, pick)

    def propose(index: int, observation: Any, policy: Policy, key: int, c: Any) -> Proposal:
        row = NO_STATE
        if policy.tabled[index]:
            proposal = tabled(index, observation, policy, key, c)
            excepted = policy.tabled[index] == WITH_EXCEPTIONS or proposal.choice == AS_RULE
            if not excepted or is_exception(proposal):
                return proposal
            row = proposal.state
        _, choice, command = ruled(index, observation, policy, key, c)
        return Proposal(row, choice if row == NO_STATE else choice * count, command)

    return propose


def _action(rule: Rule, zero: Any) -> Option:
    return lambda _index, observation, _policy, _key, c: named(zero, rule(observation, c))
