"""A subsumption policy as it is stored: names and words, where the arbiter has indices."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule
from hbrl.core.control_paths import SEPARATOR
from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import NO_ACTION
from hbrl.core.schema import Real
from hbrl.core.task import Task
from hbrl.runs.policy_file import Scores
from hbrl.runs.settings import Section
from hbrl.runs.subsumption.table_file import check_states, tables_in_numbers, tables_in_words
from hbrl.runs.subsumption.task_words import (
    MAX_STATES,
    TOP,
    BehaviorWords,
    LayerWords,
    Levels,
    PolicyWords,
    TaskWords,
    within,
)
from hbrl.runs.subsumption.wording import shortened, wrapped
from hbrl.runs.task_policy import TaskPolicyFile
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.nesting import nest
from hbrl.subsumption.policy import (
    AS_RULE,
    BY_TABLE,
    WITH_EXCEPTIONS,
    Policy,
    make_policy,
)
from hbrl.tasks.files import FILES, is_file
from hbrl.tasks.outline import Outline, outline

UNKNOWN_RULE = "(only running the task's file would tell its rule)"


class SubsumptionFile(TaskPolicyFile):
    """A structure, with the tables and the learners' state that go with it."""

    KIND = "a structure of behaviors"

    structure: list[str]
    """Top layer first."""
    pinned: list[str] | None = None
    """The top layers that no learner may touch. None takes the task's."""
    tables: dict[str, dict[str, str]] = {}
    """The choice of each behavior that follows a table, by state. NoAction is left out."""
    exceptions: dict[str, dict[str, str]] = {}
    """For each behavior that follows its rule but in some of its table's states, those choices."""
    tuned: dict[str, Real] = {}
    """The tunable constants that the behaviors see with other values than the declared ones."""
    untested: list[str] = []
    """The layers that never had a say in training, and so keep their rank without evidence."""
    learners: Section
    """Each learner's state, so that learning can go on."""
    words: TaskWords | None = None
    """The behaviors of a task that is a user's file, which is not run to show or export this."""

    @classmethod
    def of(
        cls,
        task: Task,
        policy: Policy,
        pinned: Sequence[str],
        learners: Mapping[str, Any],
        untested: Collection[int] = (),
    ) -> Self:
        """Store a policy, with the likeliest choice of each table's row.

        Args:
            task: Its task, with the constants that it was learned with.
            policy: The policy as the arbiter runs it.
            pinned: The names of the top layers that no learner may touch.
            learners: Each learner's state, by its name.
            untested: The behaviors that never had a say.
        """
        tables = tables_in_words(task, policy, BY_TABLE, NO_ACTION)
        excepted = tables_in_words(task, policy, WITH_EXCEPTIONS, AS_RULE)
        exceptions = {name: table for name, table in excepted.items() if table}
        small = [
            each.name
            for each in task.behaviors
            if each.table
            and each.name in tables | exceptions
            and len(each.table.states) <= MAX_STATES
        ]
        return cls(
            task=task.name,
            structure=task.names(policy.structure),
            pinned=list(pinned) if pinned or task.pinned else None,
            tables=tables,
            exceptions=exceptions,
            tuned={
                each.name: value
                for each, value in zip(task.tunables, policy.tuned.tolist(), strict=True)
                if value != each.value
            },
            untested=task.names(each for each in policy.structure if each in untested),
            constants=task.constants.model_dump(),
            learners=dict(learners),
            words=TaskWords.of(task, small) if is_file(task.name) else None,
        )

    def policy(self, task: Task, where: str = "") -> Policy:
        """Return it as the arbiter runs it."""
        choices = tables_in_numbers(task, self.tables, NO_ACTION, f"{where}tables")
        exceptions = tables_in_numbers(task, self.exceptions, AS_RULE, f"{where}exceptions")
        structure = task.indices(self.structure, f"{where}structure")
        policy = make_policy(task, structure, choices, exceptions)
        return policy._replace(tuned=_tuned_values(task, self.tuned, f"{where}tuned."))

    def check(self, where: str) -> None:
        """Refuse unknown names, and pinned behaviors that are not the top layers."""
        task = self.configured_task(where)
        self.policy(task, where)
        self._check_exceptions(where)
        self._check_pinned(task.names(task.indices(self.pinned_in(task), f"{where}pinned")), where)

    def check_without_running(self, where: str) -> None:
        """Refuse what can be seen to be wrong with no more than the words that it carries."""
        words = self._carried_words()
        tables = {"tables": self.tables, "exceptions": self.exceptions}
        lists = {"structure": self.structure, "pinned": self.pinned or [], **tables}
        for key, names in lists.items():
            seen: set[str] = set()
            for place, name in enumerate(names):
                if words and name not in words.behaviors:
                    cause = unknown("behavior", name, words.behaviors)
                    raise InputError(f"{where}{key}[{place}]: {cause}")
                if name in seen:
                    raise InputError(f"{where}{key}[{place}]: {name!r} is listed twice")
                seen.add(name)
        for key, by_name in tables.items():
            for name, table in by_name.items():
                if words and (states := words.behaviors[name].states):
                    check_states(table, states, f"{where}{key}.{name}: ")
        self._check_exceptions(where)
        self._check_pinned(self.pinned_in(words) if words else self.pinned or [], where)

    def pinned_in(self, task: Task | TaskWords) -> Sequence[str]:
        """Return its pinned behaviors, or else the task's."""
        return task.pinned if self.pinned is None else self.pinned

    def known_constants(self) -> dict[str, Any]:
        """Return its constants and the task's defaults, as far as they show with no file run."""
        if not is_file(self.task):
            return self.configured_task().constants.model_dump()
        defaults = self._outline().constants
        return {key: each for key, each in defaults.items() if each is not None} | self.constants

    def describe(self) -> str:
        """List the layers with their rules, and the constants that they read. No file is run."""
        return self._description(whole=True)

    def describe_briefly(self) -> str:
        """Describe it with long tables cut short."""
        return self._description(whole=False)

    def _description(self, whole: bool) -> str:
        lines = _listed(self.in_words(), wrapped if whole else lambda rule, _: shortened(rule))
        return "\n".join([f"{self.task}, top layer first:", *lines])

    def in_words(self) -> Levels:
        """Word its layers and its constants. No file is run."""
        words, values = self._words(), self.known_constants()
        layers, read = [], []
        nested: Levels = {}
        for name in self.structure:
            behavior = words.behaviors.get(name, BehaviorWords(rule=UNKNOWN_RULE))
            rule, reads = behavior.following(self.tables.get(name), self.exceptions.get(name, {}))
            mark = " (pinned)" if name in self.pinned_in(words) else ""
            mark += " (untested: it never had a say)" if name in self.untested else ""
            layers.append(LayerWords(name=name, rule=rule, mark=mark))
            nested |= behavior.nested
            read += reads
        notes = {
            "Left out": [name for name in words.behaviors if name not in self.structure],
            "Constants": [
                f"{name} = {_plain(values[name])}" if name in values else name
                for name in dict.fromkeys(read)
                if name not in self.tuned
            ],
            "Tuned": [
                f"{name} {_plain(values.get(name, '?'))} → {value:g}"
                for name, value in self.tuned.items()
            ],
        }
        lines = [f"{title}: {', '.join(items)}" for title, items in notes.items() if items]
        return nested | {TOP: PolicyWords(layers=layers, notes=lines)}

    def as_behavior(self, task: Task, name: str, when: Rule | None, sees: Rule | None) -> Behavior:
        """Make it one behavior of another task. See `nest`."""
        if not self.structure:
            raise InputError(f"{name}: its policy has no layers, and so would never act")
        policy = self.policy(task)
        # A typed policy carries no words, and its task knows more than the file's text tells.
        worded = self.of(task, policy, self.pinned_in(task), {}, task.indices(self.untested))
        words = worded.in_words()
        words[TOP] = words[TOP].model_copy(update={"conditional": when is not None})
        return nest(name, task, policy, words, when, sees)

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Return the reward, the performance and each measure: their means, spreads and lists."""
        task, episodes = self.configured_task(), episodes or self.scoring_episodes(None)
        scores = evaluate(task, self.policy(task), episodes, seed, progress)
        return self.summed_up(task, np.column_stack(scores))

    def hand_design(self) -> Self:
        """Return the task's own structure, in which every behavior follows its rule as declared."""
        task = self.configured_task()
        return self.of(task, make_policy(task, task.indices(task.hand_design)), task.pinned, {})

    def _check_exceptions(self, where: str) -> None:
        for name in self.exceptions:
            if name in self.tables:
                raise InputError(
                    f"{where}exceptions.{name}: it follows a table and not its rule; move these"
                    f" states to tables.{name}"
                )

    def _check_pinned(self, pinned: Sequence[str], where: str) -> None:
        if self.structure[: len(pinned)] != list(pinned):
            raise InputError(f"{where}structure: should start with the pinned {', '.join(pinned)}")

    def _words(self) -> TaskWords:
        """Take a built-in task's words from it, and a file's from the policy or else its text."""
        if not is_file(self.task):
            return TaskWords.of(self.configured_task(), self.tables | self.exceptions)
        if carried := self._carried_words():
            return carried
        found = self._outline()
        constants = {*found.constants, *self.constants}
        behaviors = {
            name: BehaviorWords.of(found.behaviors[name], constants, with_states=False)
            for name in self.structure
            if name in found.behaviors
        }
        return TaskWords(task=self.task, behaviors=behaviors)

    def _carried_words(self) -> TaskWords | None:
        """Return its words, unless it has been moved to another version of the task since."""
        return self.words if self.words and self.words.task == self.task else None

    def _outline(self) -> Outline:
        return outline(FILES[self.task].source if self.task in FILES else "")


def _listed(levels: Levels, fitted: Callable[[str, int], str], path: str = TOP) -> list[str]:
    """Give each layer a line, with the layers of a nested policy indented below it."""
    words, indent = levels[path], " " * 5 * (path.count(SEPARATOR) + (path != TOP))
    lines, width = [], max((len(each.name) for each in words.layers), default=0) + 1
    for number, layer in enumerate(words.layers, start=1):
        start = f"{indent}{number:3}. {layer.name + ':':<{width}} "
        lines.append(start + fitted(layer.rule, len(start)) + layer.mark)
        if layer.name and (inner := within(path, layer.name)) in levels:
            lines += _listed(levels, fitted, inner)
    return lines + [f"{indent}  {note}" if indent else note for note in words.notes]


def _plain(value: object) -> str:
    return str(value).removesuffix(".0")


def _tuned_values(task: Task, tuned: Mapping[str, float], where: str) -> Floats:
    """Return the value of each of a task's tunables, which is the declared one unless tuned."""
    tunables = {each.name: each for each in task.tunables}
    for name, value in tuned.items():
        if name not in tunables:
            raise InputError(f"{where}{name}: {unknown('tunable constant', name, tunables)}")
        if tunables[name].whole and value != round(value):
            raise InputError(f"{where}{name}: should be a whole number, not {value}")
    return np.array([tuned.get(name, each.value) for name, each in tunables.items()], dtype=float)
