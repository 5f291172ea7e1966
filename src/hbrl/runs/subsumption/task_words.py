"""What a policy says of its task's behaviors, so that showing it need not run the task's file."""

from collections.abc import Collection, Mapping
from typing import Self

from hbrl.core.behavior import Behavior
from hbrl.core.control_paths import SEPARATOR
from hbrl.core.dependencies import constants_read
from hbrl.core.schema import Schema
from hbrl.core.task import Task
from hbrl.runs.subsumption.wording import exception_words, table_words

MAX_STATES = 2_000
"""The most states of one table that a policy lists. A larger table is shown a state at a time."""


class LayerWords(Schema):
    """One layer of a policy, with the table or the exceptions that it has there."""

    name: str
    rule: str
    mark: str = ""
    """What follows the rule, such as that it is pinned."""


class PolicyWords(Schema):
    """One level of a policy: its own layers, and not those of the policies among them."""

    layers: list[LayerWords]
    notes: list[str] = []
    """The lines that give its constants."""
    conditional: bool = False
    """True if it may act only while a condition holds."""


Levels = dict[str, PolicyWords]
"""A policy under TOP, and each that is nested in it under its path. So a file stays shallow."""
TOP = ""


def within(path: str, name: str) -> str:
    """Return the path of a layer of the level at `path`."""
    return SEPARATOR.join(filter(None, (path, name)))


class BehaviorWords(Schema):
    """One behavior, in words."""

    rule: str = ""
    reads: list[str] = []
    """The constants that its rule reads."""
    table_reads: list[str] = []
    """The constants that its table's states and actions read."""
    states: list[str] = []
    """All the states of its table, which tell how those that share an action can be merged."""
    nested: Levels = {}
    """The policy that it is, under its name, and those within that."""

    @classmethod
    def of(cls, behavior: Behavior, constants: Collection[str], with_states: bool) -> Self:
        """Put a behavior into words.

        Args:
            behavior: It is looked at, and not called.
            constants: The names of its task's constants.
            with_states: Whether to list its table's states.
        """
        table, rule = behavior.table, behavior.description
        levels: Levels = behavior.nested.words if behavior.nested else {}
        return cls(
            rule=rule[:1].lower() + rule[1:],
            reads=constants_read(behavior, constants),
            table_reads=constants_read(behavior, constants, tabled=True) if table else [],
            states=list(table.states) if table and with_states else [],
            nested={within(behavior.name, path): each for path, each in levels.items()},
        )

    def following(
        self, table: Mapping[str, str] | None, exceptions: Mapping[str, str]
    ) -> tuple[str, list[str]]:
        """Return what it does, and the constants that it reads.

        Args:
            table: Its table in a policy, or None if it follows its rule.
            exceptions: The choices that go before its rule, by state.
        """
        if exceptions:
            states = self.states or [*exceptions, ""]
            if len(exceptions) < len(states):
                words = f"{self.rule or 'its rule'}; {exception_words(states, exceptions)}"
            else:
                words = f"{table_words(states, exceptions)} (in place of: {self.rule})"
            return words, [*self.reads, *self.table_reads]
        if table is None:
            return self.rule, self.reads
        # A state that stands for all the unknown ones keeps a few from being called "always".
        return table_words(self.states or [*table, ""], table), self.table_reads


class TaskWords(Schema):
    """All of a task's behaviors, so that the words stay right when a structure is edited."""

    task: str
    """The version of the task that they are true of."""
    pinned: list[str] = []
    behaviors: dict[str, BehaviorWords]

    @classmethod
    def of(cls, task: Task, listing: Collection[str]) -> Self:
        """Put a task into words, with the states of the behaviors that are in `listing`."""
        constants = type(task.constants).model_fields
        behaviors = {
            each.name: BehaviorWords.of(each, constants, each.name in listing)
            for each in task.behaviors
        }
        return cls(task=task.name, pinned=list(task.pinned), behaviors=behaviors)
