"""What a run starts from: the versions of the user's files, and a policy that is given."""

from pathlib import Path
from typing import Any

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.core.tunables import tunables_of
from hbrl.runs.families import family_of, inspect_policy, parse_policy, policy_path, read_policy
from hbrl.runs.given import Given, Source
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.yaml_file import read_mapping
from hbrl.tasks.files import identified, is_file, same_task
from hbrl.tasks.loading import whole_version

CONTROLLER = ("structure", "tables", "exceptions", "tuned", "constants")
"""The keys of a candidate that a run keeps."""


def versioned(given: Given) -> Given:
    """Run a task's or a learner's file, and put the name of that version in its place."""
    if given.key not in ("task", "learner"):
        return given
    name = identified({given.key: given.value}, given.where, None)[given.key]
    return given._replace(value=whole_version(name) if is_file(name) else name)


def with_policy(given: list[Given]) -> list[Given]:
    """Read the policy to start from. Its task and constants count as given first."""
    named = next((each for each in reversed(given) if each.key == "policy"), None)
    if named is None or named.value is None:
        return given
    if isinstance(named.value, dict):
        policy = parse_policy(named.value, f"{named.where}policy.")
    else:
        try:
            policy = read_policy(at_home(str(named.value)))
        except InputError as error:
            raise InputError(f"{named.where}policy: {error}") from None
    own_task = versioned(Given("task", policy.task))
    first = [own_task, Given("constants", policy.constants, "", Source.STORED)]
    task = next(each for each in reversed(first + given) if each.key == "task")
    if not same_task(task.value, policy.task):
        raise InputError(f"{named.where}policy: is for the task {policy.task}, not {task.value}")
    if task.value != policy.task:
        policy, chosen = _for_version(policy, task.value, f"{named.where}policy: ")
        first = [own_task, Given("constants", chosen, "", Source.STORED)]
    # A file that learns from nothing goes on from a policy that is named somewhere else.
    given = [
        each
        for each in given
        if each.key != "from_scratch" or each.source is Source.TYPED or each.where == named.where
    ]
    return [*first, *given, named._replace(value=policy.values())]


def with_candidate(given: list[Given]) -> list[Given]:
    """Read the controller of the policy to compare with the start. Its task's file is not run."""
    named, task = ({each.key: each for each in given}.get(key) for key in ("candidate", "task"))
    if named is None or task is None or named.value is None or isinstance(named.value, dict):
        return given
    if named.source is Source.STORED and not isinstance(named.value, Path):  # such as a bag's word
        raise InputError(
            f"{named.where}candidate: should be a whole policy, not {named.value!r:.60}"
        )
    file = policy_path(at_home(str(named.value)))
    try:
        policy = inspect_policy(read_mapping(file), f"{file}: ", file)
    except InputError as error:
        raise InputError(f"{named.where}candidate: {error}") from None
    if not same_task(task.value, policy.task):
        raise InputError(f"{named.where}candidate: is for the task {policy.task}, not {task.value}")
    if "structure" not in (values := policy.values()):
        raise InputError(f"{named.where}candidate: should be a structure of behaviors")
    return [*given, named._replace(value={key: values[key] for key in CONTROLLER if key in values})]


def _for_version(policy: PolicyFile, task: str, where: str) -> tuple[PolicyFile, dict[str, Any]]:
    """Move a policy to an edited task. Also return those of its constants that were no defaults."""
    old, new = (family_of(each).constants(each) for each in (policy.task, task))
    kept = {key: value for key, value in policy.constants.items() if hasattr(new, key)}
    learned = old.changed(policy.constants)
    chosen = {key: kept[key] for key in kept if getattr(learned, key) != getattr(old, key)}
    moved: dict[str, Any] = policy.values() | {"task": task, "constants": kept}
    if "tuned" in moved:
        tunable = [each.name for each in tunables_of(new)]
        moved["tuned"] = {key: value for key, value in moved["tuned"].items() if key in tunable}
    return parse_policy(moved, where), chosen
