"""Many episodes of a twin side by side, each with its own policy, on vector instructions.

Each lane gives bit for bit what `twin_episode` gives. Policies stay as they are and never explore.
Each stage of a tick is a loop over the lanes around the task's own scalar function.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers, borrowed, named
from hbrl.core.columns import (
    LANES,
    Array,
    Columns,
    baking,
    columns,
    copy,
    fits_column,
    keeping,
    rolled,
    scratch,
)
from hbrl.core.errors import InputError
from hbrl.core.randomness import stream
from hbrl.core.task import Task
from hbrl.core.uncertainty import drawn_of
from hbrl.subsumption.arbitration import MISSING_STATE
from hbrl.subsumption.batch_arbitration import (
    NO_SUCH_ROW,
    Policies,
    blank_policies,
    lane_arbitration,
)
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.tick import measuring, stages


class Batch(NamedTuple):
    """What some episodes start from, and their results. The lane is each array's last axis."""

    policies: Policies
    seeds: Integers
    starts: Integers
    """The number of each lane's start state."""
    reward: Floats
    performance: Floats
    measures: Floats


class Tick(NamedTuple):
    """What came of one tick of a batch. Its arrays are (robots, lanes)."""

    number: int
    """From 0."""
    controllers: Integers
    rewards: Floats
    active: Integers
    """The behaviors that were active, as a set of bits."""


Note = Callable[[Any, Tick], None]
"""`note(memory, tick)` keeps what it needs of each tick."""
RunBatch = Callable[[Batch, Any, Any], None]
"""`run(batch, memory, c)` fills in a batch's results."""


class _Worlds(NamedTuple):
    states: Array
    randoms: Array
    drawn: Floats
    """(constants, lanes): the values of the uncertain constants."""


class _Tick(NamedTuple):
    """A tick under way, indexed by robot first and by lane last."""

    number: int
    before: Floats
    controllers: Integers
    active: Integers
    commands: Floats
    after: Floats
    rewards: Floats


def lane_count(task: Task) -> int:
    """Return how many of a task's episodes make a batch."""
    return LANES if task.compiles else 1


def blank_batch(task: Task) -> Batch:
    """Make room for a batch."""
    lanes = lane_count(task)
    seeds, starts = np.zeros((2, lanes), np.int64)
    sums = np.zeros(lanes), np.zeros(lanes), np.zeros((len(task.measures), lanes))
    return Batch(blank_policies(task, lanes), seeds, starts, *sums)


def _note_nothing(_memory: Any, _tick: Tick) -> None:
    pass


def twin_batch(task: Task, tabled: Sequence[int], note: Note = _note_nothing) -> RunBatch:
    """Make the function that runs a batch. It works only compiled.

    Args:
        task: The task. Its number of robots, and which of its constants are infinite, go into
            the code, so that loops unroll and idle limits vanish. `c` must agree in those.
        tabled: The `Policy.tabled` of every lane.
        note: What to call after each tick.
    """
    robots, like = task.constants.robots, task.reset(stream(0), task.record)
    fixed = {name: value for name, value in task.constants if value in (math.inf, -math.inf)}
    if fits_column(like.shape, like.dtype):  # or unrolling would only slow the compiler
        fixed["robots"] = robots
    bake = baking(tuple(fixed.items()))
    states, randoms = keeping(like.shape, like.dtype), columns((2,), np.int64)
    start, step = _start(task, like.shape, states, randoms), _step(task, states, randoms)
    observe, decide, judge = _observe(task, states), _decide(task, tabled), _judge(task)
    new_states, new_randoms, new_drawn = states.block, randoms.block, _drawn(task).block
    new_observations = scratch((2, robots, len(task.blank_observation), LANES))
    new_commands = scratch((robots, len(task.zero_command), LANES))
    new_controllers, new_rewards = scratch((robots, LANES), np.int64), scratch((robots, LANES))
    new_layers, new_choices, new_tuned = (
        scratch(each.shape, each.dtype) for each in blank_policies(task, LANES)
    )
    new_sums, new_costs = scratch((LANES,)), scratch((len(task.measures), LANES))
    new_memories = scratch((robots, LANES, task.memory_size))

    def run(given: Batch, memory: Any, constants: Any) -> None:
        batch, c = borrowed(given), bake(constants)
        worlds, seen = _Worlds(new_states(), new_randoms(), new_drawn()), new_observations()
        controllers, commands, rewards = new_controllers(), new_commands(), new_rewards()
        # The ticks use only scratch arrays, whose shapes and places the compiler knows.
        policies = Policies(new_layers(), new_choices(), new_tuned())
        copy(batch.policies.layers, policies.layers)
        copy(batch.policies.choices, policies.choices)
        copy(batch.policies.tuned, policies.tuned)
        reward, performance, costs, active = new_sums(), new_sums(), new_costs(), new_controllers()
        memories = new_memories()
        reward[:] = performance[:] = costs[:] = memories[:] = 0.0
        start(worlds, batch, c)
        observe(seen[0], worlds, c)
        for number in range(c.ticks):
            before, after = seen[number & 1], seen[~number & 1]
            tick = _Tick(number, before, controllers, active, commands, after, rewards)
            decide(tick, memories, policies, c)
            step(worlds, tick, performance, c)
            observe(after, worlds, c)
            judge(tick, reward, costs, c)
            note(memory, Tick(number, controllers, rewards, active))
        for lane in range(LANES):
            batch.reward[lane], batch.performance[lane] = reward[lane] / c.robots, performance[lane]
            for index in range(len(costs)):
                batch.measures[index, lane] = costs[index, lane] / c.robots

    return run


def _drawn(task: Task) -> Columns:
    return columns((len(drawn_of(task.constants)),))


def _start(
    task: Task, shape: tuple[int, ...], states: Columns, randoms: Columns
) -> Callable[[_Worlds, Batch, Any], None]:
    reset, put_state, put_random = task.reset, states.put, randoms.put
    draw, swap = task.drawing

    def start(worlds: _Worlds, batch: Batch, c: Any) -> None:
        for lane in range(LANES):
            rolled()
            random = world_stream(batch.seeds[lane], batch.starts[lane])
            drawn = draw(random, c)
            for index in range(len(drawn)):
                worlds.drawn[index, lane] = drawn[index]
            state = np.ascontiguousarray(reset(random, swap(c, drawn)))
            if state.shape != shape:
                raise InputError("a task's reset must give states that all have one shape")
            put_state(worlds.states, lane, state)
            put_random(worlds.randoms, lane, random)

    return start


def _observe(task: Task, states: Columns) -> Callable[[Floats, _Worlds, Any], None]:
    shape = task.constants.robots, len(task.blank_observation)
    observe_team, take_state = stages(task).observe, states.take
    take, put = columns(shape).take, columns(shape).put
    swap, take_drawn = task.drawing.swap, _drawn(task).take

    def observe(seen: Floats, worlds: _Worlds, c: Any) -> None:
        for lane in range(LANES):
            observations, world = take(seen, lane), swap(c, take_drawn(worlds.drawn, lane))
            observe_team(observations, take_state(worlds.states, lane), world)
            put(seen, lane, observations)

    return observe


def _decide(task: Task, tabled: Sequence[int]) -> Callable[[_Tick, Floats, Policies, Any], None]:
    arbitrate, observation = lane_arbitration(task, tabled), _reader(task.blank_observation)

    def decide(tick: _Tick, memories: Floats, policies: Policies, c: Any) -> None:
        lost = 0
        for robot in range(c.robots):
            for lane in range(LANES):
                seen = observation(tick.before, robot, lane)
                decision = arbitrate(seen, memories[robot, lane], policies, lane, c)
                tick.controllers[robot, lane] = decision.controller
                tick.active[robot, lane] = decision.active
                for field in range(len(decision.command)):
                    tick.commands[robot, field, lane] = decision.command[field]
                lost += decision.choice == NO_SUCH_ROW
        if lost:
            raise IndexError(MISSING_STATE)

    return decide


def _step(
    task: Task, states: Columns, randoms: Columns
) -> Callable[[_Worlds, _Tick, Floats, Any], None]:
    step_team, score = task.step, task.score
    (_, take_state, put_state), (_, take_random, put_random) = states, randoms
    take_commands = columns((task.constants.robots, len(task.zero_command))).take
    swap, take_drawn = task.drawing.swap, _drawn(task).take

    def step(worlds: _Worlds, tick: _Tick, performance: Floats, c: Any) -> None:
        for lane in range(LANES):
            state, random = take_state(worlds.states, lane), take_random(worlds.randoms, lane)
            world = swap(c, take_drawn(worlds.drawn, lane))
            step_team(state, take_commands(tick.commands, lane), random, world)
            performance[lane] += score(state, tick.number + 1, c)
            put_state(worlds.states, lane, state)
            put_random(worlds.randoms, lane, random)

    return step


def _judge(task: Task) -> Callable[[_Tick, Floats, Floats, Any], None]:
    reward, measure, measures = task.reward, measuring(task), len(task.measures)
    observation, command = _reader(task.blank_observation), _reader(task.zero_command)

    def judge(tick: _Tick, total: Floats, costs: Floats, c: Any) -> None:
        for robot in range(c.robots):
            for lane in range(LANES):
                before = observation(tick.before, robot, lane)
                after = observation(tick.after, robot, lane)
                told = command(tick.commands, robot, lane)
                earned = reward(before, told, after, tick.number + 1, c)
                tick.rewards[robot, lane] = earned
                total[lane] += earned
                for index in range(measures):
                    costs[index, lane] += measure(index, before, told, (after, tick.number + 1), c)

    return judge


def _reader(blank: Any) -> Callable[[Floats, int, int], Any]:
    take = columns((len(blank),)).take
    return lambda array, robot, lane: named(blank, take(array[robot], lane))
