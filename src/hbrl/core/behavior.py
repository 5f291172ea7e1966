"""What a behavior is: a rule written by hand, a table that can be learned, or a whole policy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

Rule = Callable[[Any, Any], Any]
"""`rule(observation, constants)` gives a command (a number or a tuple), or None for NoAction."""

NO_ACTION_LABEL = "NoAction"


@dataclass(frozen=True)
class Table:
    """A behavior's own states and actions, between which it learns to choose.

    Attributes:
        state: `state(observation, constants)` gives an index into `states`, or None where the
            behavior is not excited.
        states: Each state, in words that follow "when".
        actions: Each action but NoAction: its words, and the rule that gives its command.
    """

    state: Callable[[Any, Any], int | None]
    states: Sequence[str]
    actions: Mapping[str, Rule]

    @property
    def choices(self) -> tuple[str, ...]:
        """NoAction, which is always choice 0, and then the actions."""
        return (NO_ACTION_LABEL, *self.actions)


class Fields(NamedTuple):
    """The fields that a behavior from another task reads by name, and those of its command."""

    observation: Sequence[str]
    command: Sequence[str]


@dataclass(frozen=True, eq=False)
class Nested:
    """What stands inside a behavior that is a whole policy.

    Attributes:
        layers: The policy's behaviors, top layer first.
        constants: The record of the constants that they see.
        observation: The fields of their observation.
        when: `when(o, c)` says if the policy may act. None lets it always.
        sees: `sees(o, c)` makes their observation. None takes each field by its name.
        words: Its `Levels` in words, for a policy file of the outer task to carry.
    """

    layers: Sequence["Behavior"]
    constants: Any
    observation: Sequence[str]
    when: Rule | None
    sees: Rule | None
    words: Any

    @property
    def functions(self) -> list[Rule]:
        """Those that get the outer task's observation and constants."""
        return [each for each in (self.when, self.sees) if each is not None]


@dataclass(frozen=True)
class Behavior:
    """One behavior. It follows `rule`, unless the policy has filled in its `table`.

    Attributes:
        name: What structures call it.
        rule: `rule(o, c)` returns a command, or None to leave control to the layers below.
        table: The choices that it can learn.
        hold: The seconds for which it repeats its last command once its rule returns None, or the
            name of the constant that gives them.
        memory: How many numbers it keeps from tick to tick. With any, its rule is
            `rule(o, c, memory)`, and may change that array, which is zero when an episode starts.
        nested: The policy that its rule runs, if `Policy.as_behavior` has made it.
        needs: What its task must have, if it was learned in another.
    """

    name: str
    rule: Callable[..., Any]
    table: Table | None = None
    _: KW_ONLY
    hold: float | str = 0.0
    memory: int = 0
    nested: Nested | None = None
    needs: Fields | None = None

    def memory_size(self, fields: int) -> int:
        """Count the numbers that a robot keeps for it, given how many fields a command has."""
        return 1 + fields + self.memory if self.memory or self.hold else 0

    def has_own(self, constant: str) -> bool:
        """Say if it is a nested policy that has a constant of this name for itself."""
        return self.nested is not None and constant in self.nested.constants.dtype.names

    @property
    def description(self) -> str:
        """The rule in words: the first line of its docstring."""
        return (self.rule.__doc__ or "").strip().partition("\n")[0].removesuffix(".")


def condition_words(when: Rule) -> str:
    """Word a condition, by its docstring or else by its name."""
    name = getattr(when, "__name__", "")
    return Behavior("", when).description or f"When {name if name.isidentifier() else 'allowed'}"


def as_behavior(given: Behavior | Rule) -> Behavior:
    """Take a plain function for the behavior of the same name."""
    if isinstance(given, Behavior):
        return given
    return Behavior(getattr(given, "__name__", repr(given)), given)
