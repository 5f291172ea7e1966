"""Put a table into a few words, by merging the states that share an action."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from math import prod

from hbrl.core.behavior import NO_ACTION_LABEL

LONGEST = 160
"""A rule of more characters than this takes several lines."""
WIDTH = 100

State = tuple[str, ...]
"""A state's factors: the words between its "and"s."""

_NEIGHBORS = (
    (r"((?:\S+ [<≤] )?(\w+)) ≤ (\S+)\n\3 < \2 ≤ (\S+)", r"\1 ≤ \4"),
    (r"(\S+) < (\w+) ≤ (\S+)\n\2 > \3", r"\2 > \1"),
    (r"((\w+) = -?\d+)(?: to -?\d+)?\n\2 = (-?\d+)", r"\1 to \3"),
)
"""How two values that follow each other in a table, here one a line, are said as one."""


def table_words(states: Sequence[str], table: Mapping[str, str]) -> str:
    """Word a table as one rule for each action that it takes. A state not in it has NoAction."""
    conditions = _conditions(states, table)
    rules = [f"{when}, {action}" for action, when in conditions if action != NO_ACTION_LABEL]
    return "; ".join(rules) or "never acts"


def exception_words(states: Sequence[str], exceptions: Mapping[str, str]) -> str:
    """Word the choices that go before a rule in some of a table's states."""
    return "; ".join(
        f"but not {when}" if action == NO_ACTION_LABEL else f"but {when}, {action}"
        for action, when in _conditions(states, exceptions)
    )


def wrapped(rule: str, indent: int) -> str:
    """Break a long rule into indented lines, each alternative on its own."""
    if len(rule) <= LONGEST:
        return rule
    clauses = re.split(r"(?<=,) (?=or )|(?<=;) ", rule)
    lines = (line for each in clauses for line in textwrap.wrap(each, max(40, WIDTH - indent)))
    return f"\n{' ' * indent}".join(lines)


def shortened(rule: str) -> str:
    """Cut a long rule short, and say where the rest is."""
    if len(rule) <= LONGEST:
        return rule
    return textwrap.shorten(rule, LONGEST, placeholder=" ... (`hbrl show` has the rest)")


def _conditions(states: Sequence[str], table: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return each choice that a table makes, and when it does."""
    return [
        (choice, _condition(states, [state for state in states if table.get(state) == choice]))
        for choice in dict.fromkeys(table[state] for state in states if state in table)
    ]


def _condition(states: Sequence[str], chosen: Sequence[str]) -> str:
    if len(chosen) == len(states):
        return "always"
    split = {state: tuple(state.split(" and ")) for state in states}
    factors = [list(dict.fromkeys(values)) for values in zip(*split.values(), strict=False)]
    same_depth = all(len(parts) == len(factors) for parts in split.values())
    if not same_depth or prod(map(len, factors)) != len(states):
        # Only where every combination is a state can a factor that does not matter be left out.
        split, factors = {state: (state,) for state in states}, [list(states)]
    forward = _boxes([split[state] for state in chosen], factors)
    backward = _boxes([split[state][::-1] for state in chosen], factors[::-1])
    words = min(_any_of(forward), _any_of(box[::-1] for box in backward), key=len)
    return f"when {words}"


def _boxes(chosen: Sequence[State], factors: Sequence[list[str]]) -> list[list[list[str]]]:
    """Cover states with boxes: for each factor that matters, the values that it may take."""
    if not factors:
        return [[]]
    rests: dict[str, list[State]] = {}
    for state in chosen:
        rests.setdefault(state[0], []).append(state[1:])
    alike: dict[tuple[State, ...], set[str]] = {}
    for value, rest in rests.items():
        alike.setdefault(tuple(sorted(rest)), set()).add(value)
    return [
        ([] if len(values) == len(factors[0]) else [_merged(values, factors[0])]) + box
        for rest, values in alike.items()
        for box in _boxes(rest, factors[1:])
    ]


def _merged(values: set[str], factor: Sequence[str]) -> list[str]:
    """List some of a factor's values, with each run of neighbors as one range where it is one."""
    words: list[str] = []
    for taken, run in groupby(factor, values.__contains__):
        if taken:
            words.append(next(run))
            for value in run:
                words[-1:] = _joined(words[-1], value)
    return words


def _joined(first: str, second: str) -> list[str]:
    for pattern, merged in _NEIGHBORS:
        if match := re.fullmatch(pattern, f"{first}\n{second}"):
            return [match.expand(merged)]
    return [first, second]


def _any_of(boxes: Iterable[list[list[str]]]) -> str:
    def either(values: list[str], alone: bool) -> str:
        return " or ".join(values) if alone or len(values) == 1 else f"({' or '.join(values)})"

    return ", or ".join(" and ".join(either(each, len(box) == 1) for each in box) for box in boxes)
