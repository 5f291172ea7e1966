"""Grown skills as ordinary behaviors, to stand among hand-written ones in any structure.

Each takes from the observation the fields that its own task had, by name, and sees that task's
constants. So it acts in another task exactly as it did where it grew.
"""

from collections.abc import Callable
from typing import Any

from hbrl.core.arrays import Floats, named, picked
from hbrl.core.behavior import Behavior, Fields, Rule, Table, condition_words
from hbrl.core.lanes import dot
from hbrl.core.randomness import fraction, mix
from hbrl.core.task import Task
from hbrl.macro.actor_critic import unit
from hbrl.macro.features import encode, extractor, workspace
from hbrl.macro.skills import HOLD, MOST_SKILLS, Controller, command_of, pick, skill_names


def _encoder(task: Task, controller: Controller) -> Callable[[Any, Floats], None]:
    extract, blank, c, scales = (
        extractor(task),
        task.blank_observation,
        task.record,
        controller.scales,
    )
    return lambda o, x: encode(extract(picked(blank, o), c), scales, x)


def _acting(task: Task, controller: Controller, skill: int) -> Rule:
    actor, ranges, zero = controller.actors[skill], controller.ranges, task.zero_command
    sense, new_inputs = _encoder(task, controller), workspace(actor.shape[1])
    new_command = workspace(len(zero))

    def act(o: Any, _c: Any) -> Any:
        x, command = new_inputs(), new_command()
        sense(o, x)
        for field in range(len(zero)):
            command[field] = command_of(unit(actor[field], x), ranges, field)
        return named(zero, command)

    return act


def skill_behavior(
    name: str, task: Task, controller: Controller, skill: int, words: str, when: Rule | None
) -> Behavior:
    """Make one skill a behavior. Its table has a state for each skill that the adult may favour.

    Args:
        name: What structures call it.
        task: The task in which it grew.
        controller: All the skills, and their adult.
        skill: Which of them, from 0.
        words: What it was rewarded for.
        when: `when(o, c)` says if it is active. By default it is where the adult favours it.
    """
    act, preferences = _acting(task, controller, skill), controller.preferences
    sense, new_inputs = _encoder(task, controller), workspace(preferences.shape[1])

    def favourite(o: Any, _c: Any) -> int:
        x, best = new_inputs(), 0
        sense(o, x)
        for other in range(1, len(preferences)):
            best = other if dot(preferences[other], x) > dot(preferences[best], x) else best
        return best

    allowed = when or (lambda o, c: favourite(o, c) == skill)

    def rule(o: Any, c: Any) -> Any:
        return act(o, c) if allowed(o, c) else None

    condition = condition_words(when) if when else "When its adult favours it"
    rule.__doc__ = f"{condition}, act as it learned to for {words}."
    states = [f"its adult favours {each}" for each in skill_names(len(preferences))]
    needs = Fields(task.observation._fields, task.command._fields)
    return Behavior(name, rule, Table(favourite, states, {"use the skill": act}), needs=needs)


def picked_skills(task: Task, controller: Controller) -> list[Behavior]:
    """Make all skills behaviors, of which the one that the adult draws is active.

    Each counts the ticks in its memory, and so they all make the same draw.
    """
    preferences, sense = controller.preferences, _encoder(task, controller)
    new_inputs, new_chances = workspace(preferences.shape[1]), workspace(MOST_SKILLS)

    def behavior(skill: int, name: str) -> Behavior:
        act = _acting(task, controller, skill)

        def rule(o: Any, c: Any, memory: Floats) -> Any:
            x, draw = new_inputs(), fraction(mix(0, int(memory[0]) // HOLD))
            memory[0] += 1.0
            sense(o, x)
            return act(o, c) if pick(preferences, x, new_chances(), draw) == skill else None

        return Behavior(name, rule, memory=1)

    return [behavior(*each) for each in enumerate(skill_names(len(preferences)))]
