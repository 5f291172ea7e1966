"""What is learned after each tick on any task: a child's skill, or the adult's preferences.

A child is the paper's actor-critic. Its reward is a reinforcer, R = σ(genes·signals). The signals
are each feature's change, the change in its distance from its centre, the command, and the task's
reward. The adult is an actor-critic with eligibility traces, and has the task's reward alone.

Every step is divided by |x|², so that one rate fits any number of features.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, borrowed
from hbrl.core.compiling import compiled
from hbrl.core.experience import Experience
from hbrl.core.lanes import add_scaled, dot
from hbrl.core.task import Task
from hbrl.macro.actor_critic import surprise, teach_actor, teach_evaluator, unit
from hbrl.macro.features import PER_CHANGE, encode, extractor, input_count, padded, workspace
from hbrl.macro.skills import MOST_SKILLS, Controller, action_of, chances, ending, is_young
from hbrl.subsumption.episode import AfterTick

STRONGEST_SIGNAL = 2.0
"""In usual sizes. A jump, as when one goal gives way to the next, counts for no more than this."""
EVALUATOR_GAIN, ACTOR_GAIN = 5.0, 450.0
"""What a child multiplies the paper's rate by."""
DISCOUNT, TRACE_DECAY = 0.975, 0.96
"""The adult's γ and λ."""
CRITIC_RATE, PREFERENCE_RATE = 0.02, 0.03
MOST_SURPRISE = 16.0
"""In root mean squares of the adult's errors, which are taken over `ERROR_TICKS`."""
ERROR_TICKS = 2000
PACE, PER_REWARD, ERRORS, MEAN_SQUARE = range(4)
"""The places in `Growth.numbers`: the share of the full rates at which to learn; 1/(a reward's
usual size); and the count and the mean square of the adult's errors."""


class Growth(NamedTuple):
    """What learning needs beside the controller. It lasts for a childhood, or for an adulthood."""

    c: Any
    """The task's constants."""
    numbers: Floats
    reinforcers: Floats
    """(skills, signals): the genes."""
    evaluators: Floats
    """(skills + 1, inputs): each child's, and last the adult's."""
    traces: Floats
    """(robots, skills + 1, inputs): of each of the adult's preferences, and of its evaluator."""
    inputs: Floats
    """(robots, 2, inputs): those of the even tick and of the odd one."""


def signal_count(features: int, fields: int) -> int:
    """Return the length of a reinforcer.

    Gene 2i is for feature i's change, and 2i + 1 for the change in its distance from its centre.
    Those of the command follow, and then the one of the task's reward.
    """
    return padded(2 * features + fields + 1)


def new_growth(task: Task, reinforcers: Floats, usual_reward: float) -> Growth:
    """Get ready to learn, with blank evaluators."""
    units, robots = len(reinforcers) + 1, task.constants.robots
    inputs = input_count(len(task.feature_names))
    return Growth(
        task.record,
        np.array([1.0, 1.0 / usual_reward if usual_reward else 0.0, 0.0, 0.0]),
        reinforcers,
        np.zeros((units, inputs)),
        np.zeros((robots, units, inputs)),
        np.zeros((robots, 2, inputs)),
    )


def _bounded(signal: float) -> float:
    return min(max(signal, -STRONGEST_SIGNAL), STRONGEST_SIGNAL)


def sense_signals(
    before: Floats, after: Floats, scales: Floats, action: Floats, reward: float, out: Floats
) -> None:
    """Fill in a tick's signals, from its inputs, its action in [0, 1] and its scaled reward."""
    count = scales.shape[1]
    for i in range(count):
        above, below = after[2 * i] - before[2 * i], after[2 * i + 1] - before[2 * i + 1]
        out[2 * i] = _bounded((above - below) * scales[PER_CHANGE, i])
        out[2 * i + 1] = _bounded((above + below) * scales[PER_CHANGE, i])
    for field in range(len(action)):
        out[2 * count + field] = 2.0 * action[field] - 1.0
    for i in range(2 * count + len(action), len(out)):
        out[i] = _bounded(reward) if i == 2 * count + len(action) else 0.0


def teach_adult(
    preferences: Floats, evaluator: Floats, traces: Floats, error: float, numbers: Floats
) -> None:
    """Add 0.02·δ·trace to the evaluator, and 0.03·δ/rms(δ)·trace to each preference.

    Dividing by the errors' size makes the rule the same for a reward in any unit.
    """
    numbers[ERRORS] = min(numbers[ERRORS] + 1.0, ERROR_TICKS)
    numbers[MEAN_SQUARE] += (error * error - numbers[MEAN_SQUARE]) / numbers[ERRORS]
    add_scaled(evaluator, CRITIC_RATE * error, traces[-1])  # type: ignore[arg-type]
    if numbers[MEAN_SQUARE] > 0.0:
        size = min(max(error / math.sqrt(numbers[MEAN_SQUARE]), -MOST_SURPRISE), MOST_SURPRISE)
        for skill in range(len(preferences)):
            add_scaled(preferences[skill], numbers[PACE] * PREFERENCE_RATE * size, traces[skill])


def mark_traces(traces: Floats, decay: float, x: Floats, picked: int, p: Floats) -> None:
    """Let the traces fade, and add x/|x|² to the evaluator's and (1[k picked] − p_k)·x/|x|² to k's.

    A `picked` below 0 says that a pinned layer acted, which marks no preference.
    """
    step = 1.0 / dot(x, x)
    for k in range(len(traces)):
        gradient = 1.0 if k == len(traces) - 1 else (picked >= 0) * ((k == picked) - p[k])
        for i in range(len(x)):
            traces[k, i] = decay * traces[k, i] + gradient * step * x[i]


def _learning(features: int, fields: int, first: int) -> Any:
    """Make the function that learns from one robot's tick. Skill 0 is behavior `first`.

    Its `ends` are the features before the tick and after it, and whether it ended the episode.
    """
    new_signals, new_fields = workspace(signal_count(features, fields)), workspace(fields)
    new_chances = workspace(MOST_SKILLS)

    def as_child(
        growth: Growth, controller: Controller, skill: int, tick: tuple[Floats, Floats, Floats, Any]
    ) -> None:
        before, after, command, reward = tick
        actor, evaluator = controller.actors[skill], growth.evaluators[skill]
        action, intended, signals = new_fields(), new_fields(), new_signals()
        for field in range(fields):
            action[field] = action_of(command[field], controller.ranges, field)
            intended[field] = unit(actor[field], before)
        reward *= growth.numbers[PER_REWARD]
        sense_signals(before, after, controller.scales, action, reward, signals)
        v, inner = unit(evaluator, before), unit(growth.reinforcers[skill], signals)
        s = surprise(inner, unit(evaluator, after), v) / dot(before, before)
        teach_evaluator(evaluator, EVALUATOR_GAIN * s, v, before)
        teach_actor(actor, growth.numbers[PACE] * ACTOR_GAIN * s, action, intended, before)

    def learn(
        ends: Any, memory: Growth, given: Controller, episode: Experience, tick: int, robot: int
    ) -> None:
        growth, controller, experience = borrowed((memory, given, episode))
        before, after = growth.inputs[robot, tick & 1], growth.inputs[robot, 1 - (tick & 1)]
        if tick == 0:
            encode(ends[0], controller.scales, before)
        encode(ends[1], controller.scales, after)
        skill, reward = experience.controllers[tick, robot] - first, experience.rewards[tick, robot]
        if len(controller.young):
            if is_young(controller, skill):
                command = experience.commands[tick, robot]
                as_child(growth, controller, skill, (before, after, command, reward))
            return
        p, evaluator, traces = new_chances(), growth.evaluators[-1], growth.traces[robot]
        chances(controller.preferences, before, p)
        mark_traces(traces, DISCOUNT * TRACE_DECAY if tick else 0.0, before, skill, p)
        future = 0.0 if ends[2] else DISCOUNT * dot(evaluator, after)
        error = reward + future - dot(evaluator, before)
        teach_adult(controller.preferences, evaluator, traces, error, growth.numbers)

    return learn


def after_each_tick(task: Task) -> AfterTick:
    """Make `after_tick` for a task that `with_skills` has made. Its memory is a `Growth`."""
    learn = _learning(len(task.feature_names), len(task.zero_command), len(task.pinned))
    learn, extract = learn if task.compiles else compiled(learn), extractor(task)
    has_ended = ending(task)

    def after_tick(growth: Growth, controller: Any, experience: Experience, tick: int) -> None:
        for robot in range(len(growth.traces) if growth.numbers[PACE] else 0):
            was, now = (
                experience.observations[tick, robot],
                experience.observations[tick + 1, robot],
            )
            if not has_ended(was):
                after = extract(now, growth.c)
                before = after if tick else extract(was, growth.c)
                learn((before, after, has_ended(now)), growth, controller, experience, tick, robot)

    return after_tick
