"""What `hbrl check` does. A fault raises an `InputError`; what is only odd is a warning."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.behavior import Behavior, Nested
from hbrl.core.control_paths import SEPARATOR
from hbrl.core.dependencies import constants_read
from hbrl.core.errors import InputError, check_finite
from hbrl.core.experience import NO_ACTION, Experience, blank_experience
from hbrl.core.task import Task
from hbrl.core.uncertainty import drawn_of
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tables import check_tables
from hbrl.subsumption.tick import stages
from hbrl.tasks.blame import environment_behind, place_of
from hbrl.tasks.rehearsal import Rehearsal

COMPILED_EPISODES = 200
COMPARED_TICKS = 5
"""Later on, a difference in the last bit may have grown into another path."""


class Finding(NamedTuple):
    """One line of the answer."""

    fine: bool
    text: str

    def __str__(self) -> str:
        return f"{'ok' if self.fine else 'warning':<9}{self.text}"


def findings(task: Task, episodes: int) -> Iterator[Finding]:
    """Run the hand design and random structures in Python, and then many more compiled."""
    check_tables(task)
    rehearsal, tabled = Rehearsal(task), any(each.table for each in task.behaviors)
    _check_repeats(rehearsal)
    seen = [rehearsal.run(_structure(task, number), number) for number in range(episodes)]
    for number in range(episodes // 2 if tabled else 0):
        rehearsal.run(_structure(task, number), number, tabled=True)
    yield Finding(True, f"shapes, indices and finite values, in {episodes} episodes of Python")
    yield Finding(True, "the same seed gives the same episode")
    yield from _activity(task, _compiled(task, seen[0]) if task.compiles else seen)
    yield from _unread_tunables(task)
    yield from _unread_uncertain(task)
    for each in task.behaviors:
        yield from _stale_constants(task, each, each.name)


def _unread_tunables(task: Task) -> Iterator[Finding]:
    names = [each.name for each in task.tunables]
    for behavior in task.behaviors:
        read = constants_read(behavior, task.constants)
        read += constants_read(behavior, task.constants, tabled=True)
        names = [name for name in names if name not in read]
    for behavior in task.behaviors:
        if kept := [name for name in names if behavior.has_own(name)]:
            yield Finding(True, f"{behavior.name} keeps its own {', '.join(kept)}")
            names = [name for name in names if name not in kept]
    for name in names:
        yield Finding(False, f"{name} is tunable, but no behavior reads it, so it cannot matter")


def _unread_uncertain(task: Task) -> Iterator[Finding]:
    parts: list[Any] = [task.reset, task.observe, task.step]
    read = {name for part in parts for name in constants_read(Behavior("", part), task.constants)}
    for name in (each.name for each in drawn_of(task.constants) if each.name not in read):
        yield Finding(False, f"{name} is uncertain, but the twin never reads it")


def _read_within(nested: Nested) -> set[str]:
    """Return the constants of its own that a nested policy's layers read."""
    names = nested.constants.dtype.names
    return {
        name
        for layer in nested.layers
        for tabled in (False, True)
        for name in constants_read(layer, names, tabled)
    }


def _stale_constants(task: Task, behavior: Behavior, path: str) -> Iterator[Finding]:
    """Warn where a nested policy reckons with another robot or world than the task has."""
    if (nested := behavior.nested) is None:
        return
    fixed = dict(task.constants).keys() - {"dt", *(each.name for each in task.tunables)}
    for name in sorted(fixed & _read_within(nested)):
        if not np.array_equal(own := nested.constants[name], task.record[name]):
            cause = f"sees {name} = {own}, as it was trained, where the task has"
            yield Finding(False, f"{path} {cause} {task.record[name]}")
    for layer in nested.layers:
        yield from _stale_constants(task, layer, path + SEPARATOR + layer.name)


def _activity(task: Task, experiences: Iterable[Experience]) -> Iterator[Finding]:
    """Say how often each behavior was active, and whether the reward ever differed."""
    active, rewards = [], set()
    for experience in experiences:
        active.append((experience.choices != NO_ACTION).mean(axis=(0, 1)))
        rewards.add(float(experience.rewards.sum()))
    if task.compiles:
        yield Finding(True, f"it compiles, agrees with Python, and ran {len(active)} episodes")
    for behavior, share in zip(task.behaviors, np.mean(active, axis=0), strict=True):
        if share == 0.0:
            place = f"{behavior.name} " if behavior.nested else place_of(behavior.rule)
            yield Finding(False, f"{place}was never active")
        elif share == 1.0 and behavior.name in task.pinned:
            yield Finding(False, f"{behavior.name} is pinned and always active: it hides all")
        else:
            yield Finding(True, f"{behavior.name} is active in {share:.1%} of ticks")
    if len(rewards) == 1:
        yield Finding(False, "every episode had the same reward, so there is nothing to learn")


def _structure(task: Task, number: int) -> list[int]:
    """Return the hand design for episode 0, and after it the pinned over some random layers."""
    if number == 0:
        return list(task.indices(task.hand_design))
    random, pinned = np.random.default_rng(number), task.indices(task.pinned)
    order = random.permutation(len(task.behaviors)).tolist()
    return [*pinned, *(each for each in order if each not in pinned and random.random() < 0.8)]


def _check_repeats(rehearsal: Rehearsal) -> None:
    structure = _structure(rehearsal.task, 0)
    rehearsal.run(structure, 0)
    first = rehearsal.calls
    rehearsal.run(structure, 0)
    for one, other in zip(first, rehearsal.calls, strict=False):
        if one != other:
            advice = (
                "call super().reset(seed=seed) in reset, and draw only from self.np_random"
                if environment_behind(one.function)
                else "draw only from `random`, and keep all memory in the state"
            )
            raise InputError(f"{place_of(one.function)}gave two results for one seed; {advice}")


def _compiled(task: Task, plain: Experience) -> Iterator[Experience]:
    episode = task.runnable(twin_episode(task, episode_loop(stages(task))))
    experience = blank_experience(task)
    for number in range(COMPILED_EPISODES):
        policy = make_policy(task, _structure(task, number))
        performance = episode(experience, policy, None, 0, number, number, task.record)
        sums = {name: float(array.sum()) for name, array in experience._asdict().items()}
        check_finite(sums | {"performance": performance}, f"episode {number + 1}: the sum of ")
        if number == 0:
            _check_agrees(plain, experience)
        yield experience


def _check_agrees(plain: Experience, fast: Experience) -> None:
    for name, one, other in zip(Experience._fields, plain, fast, strict=True):
        if not np.allclose(one[:COMPARED_TICKS], other[:COMPARED_TICKS]):
            raise InputError(
                f"the task's {name} differ once it is compiled; look for a global that changes, or"
                " an integer that overflows"
            )
