"""Small changes to a policy's tables and layers, for a race to try."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NO_ACTION
from hbrl.core.task import Task
from hbrl.subsumption.policy import AS_RULE, WITH_EXCEPTIONS, Policy, choices_of, table_rows
from hbrl.subsumption.ranks import at_its_rank
from hbrl.subsumption.tables import choice_counts

LAYER_MOVES, JOINT_MOVES = 0.25, 0.3
"""Where layers may move: the shares of changes that move one, without and with a new choice."""
RANGES = 0.25
"""The share of new choices that are made in several neighboring states at once."""
MAX_RANGE = 32


class Change(NamedTuple):
    """Some rows of the tables with their new choices, and the whole structure."""

    rows: tuple[int, ...]
    choices: tuple[int, ...]
    structure: tuple[int, ...]


class Changes:
    """Draws changes at random. The rows take turns, so that none is overlooked for long.

    Attributes:
        counts: (rows,): how many choices each row has, or 0 where it is not to be learned.
        first: (rows,): the choices that learning starts from.
        tries: (2, rows): how often each row has been changed alone, and with its layer.
        untested: Layers of the start, top first, that keep their rank whatever else moves.

    Args:
        task: The task.
        start: The policy that learning starts from.
        behaviors: Those whose tables may change.
        movable: Those whose layers may move, come or go. They lie below all the others.
    """

    def __init__(
        self, task: Task, start: Policy, behaviors: Sequence[int], movable: Sequence[int]
    ) -> None:
        self.counts, self.first = choice_counts(task, behaviors), choices_of(start.tables)
        self.tries = np.zeros((2, len(self.counts)), np.int64)
        self.untested: list[int] = []
        self._start = start.structure.tolist()
        self._movable, self._rows, self._tabled = movable, table_rows(task), start.tabled
        sizes = np.array([len(rows) for rows in self._rows])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._shares = (self.counts > 0) / sizes[self._owners]

    def draw(
        self, choices: Integers, structure: tuple[int, ...], says: Integers, random: Generator
    ) -> Change | None:
        """Return a change, or None if the one that it drew would alter nothing.

        Args:
            choices: (rows,): the choices to change.
            structure: The structure to change.
            says: (rows,): in how many ticks each row has had a say, under both.
            random: The random numbers.
        """
        kind, new = random.random() if self._movable else 1.0, {}
        moved = structure
        if kind < LAYER_MOVES:
            moved = self._moved(structure, int(random.choice(self._movable)), random)
        elif kind < LAYER_MOVES + JOINT_MOVES:
            # A hidden table gains nothing from a new choice, nor an empty one from a new place.
            # Its other states go back to the start: the hidden ones, or half of the time all.
            row = self._next_row(self.tries[1], self._shares, random)
            owner = int(self._owners[row])
            moved = self._moved(structure, owner, random)
            if len(self._rows[owner]) <= MAX_RANGE:
                whole = random.random() < 0.5
                new = {i: self.first[i] for i in self._rows[owner] if whole or not says[i]}
            action = random.integers(NO_ACTION + 1, self.counts[row])
            new |= dict.fromkeys(self._around(row, random), action)
        elif says.any():
            row = self._next_row(self.tries[0], self.counts * says**0.25, random)
            rows = self._around(row, random)
            self.tries[0, row] -= len(rows) > 1  # it keeps its turn to be tried alone
            # A rule is left only in states that have been seen.
            seen = (each for each in rows if says[each] or choices[each] != AS_RULE)
            new = dict.fromkeys(seen, self._other_choice(row, choices[row], random))
        changed = tuple(sorted(row for row, choice in new.items() if choice != choices[row]))
        if not changed and moved == structure:
            return None
        return Change(changed, tuple(int(new[row]) for row in changed), moved)

    def _next_row(self, tries: Integers, weights: Floats, random: Generator) -> int:
        """Pick the row that has been tried least for its weight, and count the try."""
        row = int((weights / (tries + 1.0 - random.random(len(tries)))).argmax())
        tries[row] += 1
        return row

    def _around(self, row: int, random: Generator) -> range:
        """Return the row, or at times a range of its table's rows that holds it."""
        own = self._rows[self._owners[row]]
        if random.random() >= RANGES:
            return range(row, row + 1)
        low, high = max(own.start, row - MAX_RANGE // 2), min(own.stop, row + MAX_RANGE // 2)
        # States are often steps of one quantity, and a good rule a threshold on it.
        first, end = int(random.integers(low, row + 1)), int(random.integers(row, high)) + 1
        return (range(low, end), range(first, high), range(first, end))[random.integers(3)]

    def _other_choice(self, row: int, held: int, random: Generator) -> int:
        has_rule = self._tabled[self._owners[row]] == WITH_EXCEPTIONS
        others = [
            each for each in range(AS_RULE if has_rule else 0, self.counts[row]) if each != held
        ]
        return others[random.integers(len(others))]

    def _moved(
        self, structure: tuple[int, ...], behavior: int, random: Generator
    ) -> tuple[int, ...]:
        """Put a behavior above the movable layers, below them, anywhere among them, or nowhere."""
        layers = [each for each in structure if each != behavior]
        top = sum(each not in self._movable for each in layers)
        anywhere = random.integers(top, len(layers) + 2)
        place = (top, top, len(layers), anywhere)[random.integers(4)]
        if place <= len(layers):
            layers.insert(place, behavior)
        moved = tuple(layers)
        for each in self.untested:
            moved = at_its_rank(each, moved, self._start)
        return moved
