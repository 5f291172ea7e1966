"""What can be told of a user's task without running it."""

import inspect
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hbrl.core.behavior import Behavior, Fields
from hbrl.core.commands import CommandTopic, Joint
from hbrl.core.errors import InputError, unknown
from hbrl.core.experience import check_size
from hbrl.core.hardware import Hardware, topic_name
from hbrl.core.limits import Limits
from hbrl.core.robot import Robot
from hbrl.core.task import Constants, Task
from hbrl.core.tunables import tunables_of
from hbrl.core.uncertainty import check_ranges
from hbrl.tasks.blame import place_of

MAX_MEMORY = 64
"""The most numbers that one behavior may keep."""
_ARGUMENTS = {
    "reset": "random, c",
    "observe": "state, robot, c",
    "step": "state, commands, random, c",
    "reward": "before, command, after, tick, c",
    "score": "state, tick, c",
}
_ROBOT_ARGUMENTS = {
    "sense": "readings, c",
    "hazard": "o, readings, c",
    "way_to": "state, observations, c",
    "state_of": "observations, c",
    "simulate": "state, readings, c",
    "place": "state, c",
    "markers": "observations, controllers, c",
}
_SCORE_KEYS = ("task", "backend", "seed", "episodes", "reward", "performance", "per_episode")
"""The keys that stand beside a task's measures in its scores."""


def check_parts(task: Task, where: str) -> None:
    """Raise an `InputError` unless every part of a task is of the right kind."""
    for key in ("observation", "command"):
        if not getattr(getattr(task, key), "_fields", ()):
            raise InputError(f"{where}{key}: should be a NamedTuple class with at least one field")
    _check_constants(task.constants, f"{where}constants: ")
    _check_names(task, where)
    for behavior in task.behaviors:
        place = f"{where}behaviors: {behavior.name}: "
        if behavior.needs:
            _check_needs(behavior.needs, task, place)
        if not behavior.nested:
            _check_memory(behavior, task.constants, place)
    _check_measures(task, f"{where}measures: ")
    if task.end_flag not in ("", *task.observation._fields):
        raise InputError(
            f"{where}end_flag: {unknown('field', task.end_flag, task.observation._fields)}"
        )
    _check_features(task, f"{where}features: ")
    _check_command_range(task, f"{where}command_range: ")
    for key, function, arguments in _functions(task):
        check_function(function, arguments, f"{where}{key}")
    check_size(task)
    is_wiring = isinstance(task.robot, type) and issubclass(task.robot, Hardware)
    if not (task.robot is None or isinstance(task.robot, Robot) or is_wiring):
        raise InputError(f"{where}robot: should be an hbrl.Robot, not {task.robot!r:.60}")
    task.hardware.read({}, f"{where}robot: each setting needs a default, and ")


def check_robot(robot: Robot, task: Task, where: str) -> None:
    """Raise an `InputError` unless a robot fits its task."""
    commands, robots, fields = robot.commands, task.constants.robots, task.command._fields
    if len(commands) != robots or not all(isinstance(each, CommandTopic) for each in commands):
        raise InputError(
            f"{where}command: should be one such as hbrl.TwistCommand for each of {robots} robots"
        )
    for each in commands:
        if len(each.limits) != len(fields):
            raise InputError(
                f"{where}command: {each.topic} takes {len(each.limits)} numbers, and the task's"
                f" command has {len(fields)}: {', '.join(fields)}"
            )
        _check_limits(each, f"{where}command: ")
        if each.holds_still and task.idle is None:
            raise InputError(
                f"{where}command: a position of zero is no way to stand still, so give the task an"
                " idle rule that returns the joints' positions"
            )
    _check_joints(robot.joints, f"{where}command: ")
    _check_topics(robot, where)
    own_world = robot.gazebo and not robot.takes_files
    for key in ("model", "world", "place", "gazebo_topics") if own_world else ():
        if getattr(robot, key):
            raise InputError(f"{where}{key}: has no effect on the world that `gazebo` makes")
    for key, arguments in _ROBOT_ARGUMENTS.items():
        if (function := getattr(robot, key)) is not None:
            check_function(function, arguments, f"{where}{key}")


def _check_limits(command: CommandTopic, where: str) -> None:
    for limits, jog_speed in zip(command.limits, command.jog_speeds, strict=True):
        if not (
            limits.speed > 0 < limits.acceleration and jog_speed > 0 and limits.low < limits.high
        ):
            raise InputError(f"{where}limits should be above 0, and a travel should rise")
        if not command.joints and limits != Limits(limits.speed, limits.acceleration):
            raise InputError(f"{where}only a joint can have a travel, since its position is read")


def _check_joints(joints: Sequence[Joint], where: str) -> None:
    for joint in joints:
        if sum((x.name, x.topic) == (joint.name, joint.topic) for x in joints) > 1:
            raise InputError(f"{where}{joint.name}: is listed twice")
        if joint.sign not in (1, -1) or not math.isfinite(joint.offset):
            raise InputError(f"{where}{joint.name}: sign should be 1 or -1, and offset finite")
        if not (joint.delay >= 0 and joint.allowed_lag > 0):
            raise InputError(f"{where}{joint.name}: delay and max_lag should not be below 0")


def _check_topics(robot: Robot, where: str) -> None:
    if not (isinstance(robot.readings, dict) and (robot.readings or robot.joints)):
        raise InputError(f"{where}readings: should give the type of at least one topic, by name")
    commanded = {each.topic: each.message_type for each in robot.commands}
    typed = {**robot.readings, **robot.occasional, **commanded}
    for topic, kind in typed.items():
        if not re.fullmatch(r"\w+/(msg/)?\w+", str(kind)):
            raise InputError(f"{where}{topic}: should have a type such as 'sensor_msgs/LaserScan'")
    try:
        for topic in (*typed, *(joint.topic for joint in robot.joints)):
            topic_name(topic)
    except ValueError as error:
        raise InputError(f"{where}{error}") from None
    for key, topics in (("unrecorded", robot.unrecorded), ("gazebo_topics", robot.gazebo_topics)):
        for topic in set(topics) - typed.keys():
            raise InputError(f"{where}{key}: {unknown('topic', topic, typed)}")


def check_function(function: Callable[..., Any], arguments: str, where: str) -> None:
    """Raise an `InputError` unless a function takes these arguments."""
    if not callable(function):
        raise InputError(f"{where}: should be a function, not {function!r:.60}")
    try:
        inspect.signature(function).bind(*arguments.split())
    except TypeError:
        raise InputError(f"{place_of(function)}should take ({arguments})") from None


def _check_constants(constants: object, where: str) -> None:
    if not isinstance(constants, Constants):
        raise InputError(f"{where}should be an instance of hbrl.Constants, not {constants!r:.60}")
    for name, value in constants.changed({}, where):
        if hasattr(np.record, name):  # Python would read that, and compiled code the constant
            raise InputError(f"{where}{name}: is a name that NumPy's records use; choose another")
        if np.asarray(value).dtype.kind not in "biuf":
            raise InputError(f"{where}{name}: should be a number or numbers, not {value!r:.60}")
    for name, value, *_ in tunables_of(constants):
        if isinstance(value, bool):
            raise InputError(f"{where}{name}: is tunable, so should be a float or an int")
    check_ranges(constants, where)


def _check_measures(task: Task, where: str) -> None:
    if not isinstance(task.measures, list | tuple):
        raise InputError(f"{where}should be a list of functions, not {task.measures!r:.60}")
    taken = set(_SCORE_KEYS)
    for name in task.measure_names:
        if not name.isidentifier() or name in taken or name.endswith("_std"):
            raise InputError(
                f"{where}{name!r:.60} cannot name a measure; define each function with def, and"
                " give it a name that no other score has"
            )
        taken.add(name)


def _check_features(task: Task, where: str) -> None:
    if not isinstance(task.features, list | tuple):
        raise InputError(f"{where}should be a list, not {task.features!r:.60}")
    names, fields = task.feature_names, task.observation._fields
    for feature, name in zip(task.features, names, strict=False):
        if isinstance(feature, str) and feature not in fields:
            raise InputError(where + unknown("field of the observation", feature, fields))
        if not name.isidentifier() or names.count(name) > 1:
            raise InputError(
                f"{where}{name!r:.60} cannot name a feature; define each function with def, and"
                " give it a name of its own"
            )


def _check_command_range(task: Task, where: str) -> None:
    try:
        whole = all(isinstance(each, range) and each.step == 1 for each in task.command_range)
        pairs = whole or all(
            isinstance(x, tuple | list | np.ndarray) and len(x) == 2 for x in task.command_range
        )
        low, high, _ = task.command_limits if pairs else np.empty((3, 0))
    except (TypeError, ValueError, IndexError):
        low = high = np.empty(0)
    if len(low) != len(task.command._fields) or not (np.isfinite(high - low) & (low <= high)).all():
        raise InputError(
            f"{where}should have a finite (low, high) for each field, or ranges with no step"
        )


def _check_memory(behavior: Behavior, constants: Constants, where: str) -> None:
    hold, memory, names = behavior.hold, behavior.memory, type(constants).model_fields
    if not (isinstance(memory, int) and 0 <= memory <= MAX_MEMORY):
        raise InputError(f"{where}memory: should be from 0 to {MAX_MEMORY}, not {memory!r:.60}")
    if isinstance(hold, str) and hold not in names:
        raise InputError(f"{where}hold: {unknown('constant', hold, names)}")
    if not (isinstance(hold, str) or (isinstance(hold, int | float) and 0 <= hold <= 1e9)):
        raise InputError(f"{where}hold: should be seconds or a constant's name, not {hold!r:.60}")


def _check_needs(needs: Fields, task: Task, where: str) -> None:
    if missing := [name for name in needs.observation if name not in task.observation._fields]:
        raise InputError(
            f"{where}its policy observes {', '.join(missing)}, which this task does not; add them"
            " to the observation, or give as_behavior a `sees`"
        )
    if tuple(needs.command) != task.command._fields:
        raise InputError(
            f"{where}its policy commands ({', '.join(needs.command)}), and this task"
            f" ({', '.join(task.command._fields)}); they should be the same"
        )


def _check_names(task: Task, where: str) -> None:
    names = [behavior.name for behavior in task.behaviors]
    for name in names:
        if not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise InputError(
                f"{where}behaviors: {name!r:.60} is no name; define the function with def, or"
                " write hbrl.Behavior('name', function)"
            )
    task.indices(names, f"{where}behaviors")
    pinned = task.indices(task.pinned, f"{where}pinned")
    if task.indices(task.hand_design, f"{where}hand_design")[: len(pinned)] != pinned:
        raise InputError(f"{where}hand_design: should start with the pinned behaviors")


def _functions(task: Task) -> Iterator[tuple[str, Callable[..., Any], str]]:
    for key, arguments in _ARGUMENTS.items():
        yield key, getattr(task, key), arguments
    for measure in task.measures:
        yield "measures", measure, _ARGUMENTS["reward"]
    yield from (("features", each, "o, c") for each in task.features if not isinstance(each, str))
    if task.idle is not None:
        yield "idle", task.idle, "o, c"
    for each in task.behaviors:
        tabled = (each.table.state, *each.table.actions.values()) if each.table else ()
        yield each.name, each.rule, "o, c, memory" if each.memory else "o, c"
        yield from ((each.name, rule, "o, c") for rule in tabled)
        if each.nested:
            yield from ((each.name, function, "o, c") for function in each.nested.functions)
