"""The kinds of policy that a task can have, and the ways in which each kind is trained."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Schema
from hbrl.registry import gathered
from hbrl.runs.formats import POLICY, migrated
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.settings import Settings
from hbrl.runs.training import Method, Training
from hbrl.runs.yaml_file import read_mapping
from hbrl.tasks import TASKS
from hbrl.tasks.files import identified, is_copy, is_file


class Family(NamedTuple):
    """A kind of policy.

    Attributes:
        policy: Its file.
        trainings: The ways to learn it, by the value of `learn`.
        constants: Gives a task's default constants, from its name.
        backends: Gives where a task can run, the default first, from its name.
        usual_learn: Gives the default `learn` from the other settings, or None if the task suits
            another family better. Without it, the default is the first.
        in_gazebo: `in_gazebo(policy, episodes, seed, progress, launch)` scores a policy there.
        marked_by: The key that tells its files from those of a task's first family.
        lacking: Says what its tasks lack for each `learn` that only other tasks have.
    """

    policy: type[PolicyFile]
    trainings: Mapping[str, type[Method]]
    constants: Callable[[str], Schema]
    backends: Callable[[str], Sequence[str]]
    usual_learn: Callable[[Mapping[str, object]], str | None] | None = None
    in_gazebo: Callable[..., Scores] | None = None
    marked_by: str = ""
    lacking: Mapping[str, str] = {}

    def learn_named(self, value: object) -> str | None:
        """Return the key of `trainings` that a user means, if any. A list may be in any order."""
        wanted = _parts_asked(value)
        return next((key for key in self.trainings if parts_of(key) == wanted), None)


def parts_of(learn: str) -> set[str]:
    """Return what a value of `learn` names. `both` stands for the structure and the behaviors."""
    parts = set(learn.split(","))
    return parts - {"both"} | {"structure", "behaviors"} if "both" in parts else parts


def _parts_asked(value: object) -> set[str]:
    parts = value if isinstance(value, list) else str(value).split(",")
    return parts_of(",".join(str(part).strip() for part in parts))


OF_ANY_TASK = "hbrl.runs.subsumption.family:FAMILY", "hbrl.runs.macro.family:FAMILY"
FAMILIES: dict[str, Sequence[str]] = dict.fromkeys(TASKS, OF_ANY_TASK)
FAMILIES |= {task: (place,) for task, place in gathered("families").items()}


def families_of(task: object, where: str = "") -> Iterator[Family]:
    """Give the families of a task that a user has named. Each is imported only when it comes."""
    if task is None:
        raise InputError(f"{where}task: is missing; choose from {', '.join(FAMILIES)}")
    if not isinstance(task, str) or not (task in FAMILIES or is_file(task)):
        raise InputError(f"{where}task: {unknown('task', task, FAMILIES)}, or give a .py file")
    return map(resolve_name, FAMILIES.get(task, OF_ANY_TASK))


def family_of(task: object, where: str = "", policy: Mapping[str, Any] | None = None) -> Family:
    """Return the family of a policy's keys, or else the task's first."""
    first = next(others := families_of(task, where))
    if policy is None or policy.keys() <= first.policy.model_fields.keys():
        return first
    return next((each for each in others if each.marked_by in policy), first)


def way_of_learning(values: Mapping[str, Any], where: str = "") -> tuple[Family, str]:
    """Return the family that some settings ask for, and their `learn` as a key of its trainings.

    A policy to start from picks its own family. Otherwise `learn` picks the first that has it.
    """
    task, policy, asked = values.get("task"), values.get("policy"), values.get("learn")
    for family in [family_of(task, policy=policy)] if policy else families_of(task):
        if "learn" in values:
            learn = family.learn_named(asked)
        else:
            learn = (
                family.usual_learn(values) if family.usual_learn else next(iter(family.trainings))
            )
        if learn:
            return family, learn
    families = list(families_of(task))
    if any(each.learn_named(asked) for each in families):
        raise InputError(f"{where}learn: {asked} cannot go on from {family.policy.KIND}")
    for learn, cause in families[0].lacking.items():
        if parts_of(learn) & _parts_asked(asked):
            raise InputError(f"{where}learn: {task} {cause}")
    known = dict.fromkeys(learn for each in families for learn in each.trainings)
    choices = [f"[{each}]" if "," in each else each for each in known]
    raise InputError(f"{where}learn: {unknown('value', asked, choices)}")


def start_method(settings: Settings) -> Method:
    """Get the way of learning that resolved settings ask for ready."""
    family, learn = way_of_learning(dict(settings))
    return family.trainings[learn](settings)


def start_training(settings: Settings) -> Training:
    """Do the same for settings that were resolved for the twin."""
    return cast(Training, start_method(settings))


def parse_policy(
    values: Mapping[str, Any], where: str = "", file: Path | None = None
) -> PolicyFile:
    """Check a policy against its task. Files are found beside `file`; a task file is run."""
    values = identified(migrated(values, POLICY, where), where, file)
    policy = family_of(values.get("task"), where, values).policy.read(values, where)
    policy.check(where)
    return policy


def inspect_policy(values: Mapping[str, Any], where: str, file: Path) -> PolicyFile:
    """Read a policy that anyone may have made, and run none of their code.

    It can be described and exported. If its task is a file, `check` it before any other use.

    Args:
        values: The policy file's keys.
        where: The words that an error starts with.
        file: The policy file, beside which its task's file is found.
    """
    task = values.get("task")
    if not is_file(task):
        return parse_policy(values, where, file)
    values = migrated(values, POLICY, where)
    # A policy that a run wrote can be read without the copy of its task that stood beside it.
    if not is_copy(task) or os.path.exists(file.parent / task):  # noqa: PTH110 - takes any name
        values = identified(values, where, file)
    policy = family_of(task, policy=values).policy.read(values, where)
    policy.check_without_running(where)
    return policy


def policy_path(path: Path) -> Path:
    """Take a run's folder for the policy file in it."""
    return path / "policy.yaml" if path.is_dir() else path


def read_policy(path: Path) -> PolicyFile:
    """Read a policy file, or the policy of a run's folder."""
    file = policy_path(path)
    return parse_policy(read_mapping(file), f"{file}: ", file)
