"""Train, open, score and run policies from Python."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Integers
from hbrl.core.behavior import Behavior, Rule
from hbrl.core.control_paths import path_layout, path_names, path_taken
from hbrl.core.errors import InputError, check_finite
from hbrl.core.experience import NOBODY, Experience, blank_experience
from hbrl.core.places import at_home
from hbrl.core.process import cleaned_up
from hbrl.core.task import Task
from hbrl.macro.skills import HOLD
from hbrl.runs.editing import edited, hand_design_of
from hbrl.runs.families import inspect_policy, policy_path
from hbrl.runs.folder import RunFolder, read_json
from hbrl.runs.macro.policy_file import SkillsFile
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.resolving import Given, from_experiment
from hbrl.runs.run import Run
from hbrl.runs.subsumption.explanation import explain
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.sweep import variants
from hbrl.runs.task_policy import TaskPolicyFile
from hbrl.runs.unused import discarded_if_refused
from hbrl.runs.workers import local_workers
from hbrl.runs.yaml_file import read_mapping
from hbrl.subsumption.tick import stages
from hbrl.tasks.blame import blaming, environment_behind


class Decision(NamedTuple):
    """What a policy would have one robot do."""

    command: Any
    """An instance of the task's `command`."""
    controller: str | None
    """The behavior that gave it, or None if the task's `idle` did. Within a policy that is a
    behavior, it is the whole path of control, such as `deliver > avoid`."""


class Policy:
    """A frozen policy. `load_policy` and `train` give one, and `str` puts it into words."""

    def __init__(self, stored: PolicyFile, path: Path) -> None:
        self._stored = stored
        self.path = path
        """The file, or the run's folder, that it came from."""

    def __str__(self) -> str:
        return self._stored.describe()

    @cached_property
    def task(self) -> Task:
        """Its task, with the constants that it was learned with."""
        self._stored.check(f"{policy_path(self.path)}: ")
        return self._of_task().configured_task()

    @property
    def tuned(self) -> dict[str, float]:
        """The tunable constants that its behaviors see with other values than the declared ones."""
        return dict(self._layered().tuned)

    @property
    def summary(self) -> dict[str, Any]:
        """The `summary.json` of the run that it came from, with the scores and the verdict."""
        file = RunFolder(policy_path(self.path).parent).summary
        if not file.is_file():
            raise InputError(f"{self.path}: has no {file.name}, so no run has finished there")
        return read_json(file)

    @property
    def structure(self) -> list[str]:
        """Its behaviors, top layer first."""
        return list(self._layered().structure)

    def evaluate(self, episodes: int | None = None, seed: int = 0, **changes: Any) -> Scores:
        """Score it in the twin, on starts that no training sees, as `hbrl evaluate --json` does.

        Args:
            episodes: How many to run; by default 1,000, or 100 if the task is not compiled.
            seed: Picks the starts. With one seed, all policies meet the same ones.
            **changes: Another `structure`, or other constants, as for `hbrl evaluate --set`.
        """
        if (episodes is not None and episodes < 1) or not 0 <= seed < 2**62:
            raise InputError(f"episodes should be positive and seed not negative: {episodes, seed}")
        with cleaned_up(), blaming():
            self._stored.check(f"{policy_path(self.path)}: ")
            given = [Given(key, value) for key, value in changes.items()]
            scores = (edited(self._stored, given) if given else self._stored).evaluate(
                episodes, seed
            )
        check_finite(scores, f"{self.path}: ")
        return scores

    def explain(self, episodes: int | None = None, seed: int = 0) -> dict[str, Any]:
        """Say what each layer and each tuned number is worth, as `hbrl explain --json` does.

        Args:
            episodes: How many each change runs; by default 256, or 20 if the task is not compiled.
            seed: Picks the starts.
        """
        if (episodes is not None and episodes < 2) or not 0 <= seed < 2**62:
            raise InputError(
                f"episodes should be 2 or more and seed not negative: {episodes, seed}"
            )
        with cleaned_up(), blaming():
            self._stored.check(f"{policy_path(self.path)}: ")
            return explain(self._stored, episodes, seed).model_dump()

    def act(self, observation: Sequence[float]) -> Decision:
        """Decide for one robot, from the numbers of the task's `observation`, in its order."""
        fields, values = self.task.observation._fields, np.asarray(observation, dtype=float)
        # A Gymnasium environment may give NaN, as a lidar does for a ray with no reading.
        unknown = np.isnan(values).any() and not environment_behind(self.task.observe)
        if values.shape != (len(fields),) or unknown:
            raise InputError(
                f"observation: should be the numbers {', '.join(fields)}, not {observation!r:.80}"
            )
        experience, decide = self._acting
        experience.observations[0] = values
        decide()
        experience.memories[0] = experience.memories[1]
        names, layout = self._paths
        path = path_taken(experience.controllers[0, 0], experience.memories[1, 0], layout)
        command = self.task.command(*experience.commands[0, 0].tolist())
        return Decision(command, None if path == NOBODY else names[path])

    def as_behavior(
        self, name: str, *, when: Callable[[Any, Any], bool] | None = None, sees: Rule | None = None
    ) -> Behavior:
        """Make it one behavior of another task, which has the same command.

        The behavior proposes what the policy would command, and is not active while none of the
        policy's layers is. They keep their order, their tables and their constants.

        Args:
            name: What the other task's structures call it.
            when: `when(o, c)` says if it may act, from the other task's observation and constants.
            sees: `sees(o, c)` makes the policy's observation from those. By default each field is
                the other task's field of the same name.
        """
        return self._of_task().as_behavior(self.task, name, when, sees)

    def skill(
        self, number: int, name: str, *, when: Callable[[Any, Any], bool] | None = None
    ) -> Behavior:
        """Make one of its grown skills a behavior, for a task with the same observation's fields.

        Args:
            number: That of the skill, as `hbrl show` lists it.
            name: What structures call it.
            when: `when(o, c)` says if it is active. By default it is where its adult favours it.
        """
        if not isinstance(self._stored, SkillsFile):
            raise InputError(f"{self.path}: has no skills that were grown on a task")
        return self._stored.skill(self.task, number, name, when)

    def forget(self) -> None:
        """Clear what its behaviors remember of earlier calls of `act`, as a new episode does."""
        self._acting[0].memories[0] = 0.0

    @cached_property
    def _paths(self) -> tuple[list[str], tuple[Integers, Integers]]:
        return path_names(self.task.behaviors), path_layout(self.task)

    @cached_property
    def _acting(self) -> tuple[Experience, Callable[[], None]]:
        """An episode, and the function that decides its first tick."""
        task, policy = self.task, self._of_task().policy(self.task)
        experience = blank_experience(task)
        decide = task.runnable(stages(task, with_proposals=False).decide)
        calls = count()  # They name the draws of an adult that picks among skills.
        return experience, lambda: decide(experience, 0, policy, next(calls) // HOLD, task.record)

    def _of_task(self) -> TaskPolicyFile:
        if not isinstance(self._stored, TaskPolicyFile):
            raise InputError(f"{self.path}: a {self._stored.task} policy has no behaviors to ask")
        return self._stored

    def _layered(self) -> SubsumptionFile:
        if not isinstance(stored := self._of_task(), SubsumptionFile):
            raise InputError(f"{self.path}: holds grown skills, and no structure")
        return stored


def load_policy(path: str | Path) -> Policy:
    """Open a policy file, or a run's folder. Its task's file is run only when needed."""
    file = policy_path(at_home(path))
    return Policy(inspect_policy(read_mapping(file), f"{file}: ", file), at_home(path))


def hand_design(task: str | Path) -> Policy:
    """Return the hand design of a built-in task, or of a task's file, which is run."""
    with cleaned_up(), blaming():
        return Policy(hand_design_of(os.fspath(task)), Path(task))


@cleaned_up()
def train(
    experiment: str | Path,
    *,
    out: str | Path | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Policy:
    """Learn a policy in the twin, as `hbrl train` does, and print nothing.

    Args:
        experiment: A task's file, a built-in experiment, or a YAML file.
        out: The folder to fill; by default a new one under runs/.
        workers: How many cores it may use; by default all.
        **settings: Whatever `--set` takes, such as `seed`, `episodes` or a task's constant.
    """
    given = from_experiment(os.fspath(experiment))
    given += [Given(key, _as_typed(value)) for key, value in settings.items()]
    with blaming(), local_workers(workers) as pool:
        (only,) = variants(given, ())
        folder = RunFolder.create(only.settings, None if out is None else Path(out))
        with discarded_if_refused(folder.path):
            Run(folder).complete(pool)
    return load_policy(folder.path)


def _as_typed(value: Any) -> Any:
    """Name a policy or a file as `--set` would."""
    value = value.path if isinstance(value, Policy) else value
    return str(value) if isinstance(value, Path) else value
