"""Childhood and adulthood as compiled loops, each over one batch of `WIDTH` lives."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.compiling import compiled
from hbrl.core.lanes import Rows, Words
from hbrl.core.lanes_numba import tables, vectors
from hbrl.core.lanes_random import Dice
from hbrl.macro import child
from hbrl.macro.decision import Decision
from hbrl.macro.mind import Mind
from hbrl.macro.reinforcer import reinforce
from hbrl.tasks.trails.arena import Arena
from hbrl.tasks.trails.motion import Motion, Pose
from hbrl.tasks.trails.retina import excite, look
from hbrl.tasks.trails.target import place_target, reach


class Start(NamedTuple):
    """A phase's first state. Its loop changes the weights in place."""

    weights: Any
    memory: Any
    mind_key: Words
    world_key: Words
    pose: Pose
    seen: NDArray[np.uint32]
    """Room for the retina's colours, shape (points, lives)."""
    views: Rows
    """Room for the inputs of this cycle and of the previous one, shape (2, inputs, lives)."""


class Tally(NamedTuple):
    """What happened in each trail's turn."""

    all_targets: Rows
    """Targets reached, shape (trails, lives)."""
    targets: Rows
    """Those of them that were reached in the scored cycles."""
    picks: Rows
    """Scored cycles in control, shape (trails, macro actions, lives)."""
    trace: Rows
    """The x, y and macro action of the last few cycles, shape (trails, cycles, 3, lives)."""


@cache
def childhood_loop(move: Motion) -> Callable[[Arena, Start, Rows, int], None]:
    """Compile childhood for one kind of motion."""

    def childhood(arena: Arena, start: Start, genes: Rows, cycles: int) -> None:
        arena, start, genes = tables(arena), vectors(start), vectors(genes)
        pose, memory = start.pose, start.memory
        for cycle in range(cycles):
            x = _sense(arena, pose, start, cycle)
            decision = child.act(start.weights, x, Dice(start.mind_key, cycle))
            pose = move(arena, pose, decision.action)
            reward = reinforce(genes, x, memory.decision.action.speed)
            memory = child.learn(start.weights, memory, x, decision, reward)

    return compiled(childhood)


@cache
def adulthood_loop(move: Motion, mind: Mind) -> Callable[[Arena, Start, Tally, int, int], None]:
    """Compile adulthood for one kind of motion and of adult."""
    act, learn, change_task = mind

    def adulthood(arena: Arena, start: Start, tally: Tally, cycles: int, scored: int) -> None:
        arena, start, tally = tables(arena), vectors(start), vectors(tally)
        pose, memory = start.pose, start.memory
        for trail in range(len(arena.lines)):
            first, end = trail * cycles, (trail + 1) * cycles
            target = place_target(arena, trail, Dice(start.world_key, first))
            change_task(start.weights, memory)
            for cycle in range(first, end):
                x = _sense(arena, pose, start, cycle)
                decision = act(start.weights, x, Dice(start.mind_key, cycle))
                reward, target = reach(arena, pose, target, trail, Dice(start.world_key, cycle))
                tally.all_targets[trail] += reward
                if end - cycle <= scored:
                    tally.targets[trail] += reward
                    _count(tally.picks[trail], decision)
                if end - cycle <= tally.trace.shape[1]:
                    _trace(tally.trace[trail, cycle - end], pose, decision)
                pose = move(arena, pose, decision.action)
                memory = learn(start.weights, memory, x, decision, reward)

    return compiled(adulthood)


def _sense(arena: Arena, pose: Pose, start: Start, cycle: int) -> Rows:
    x: Rows = start.views[cycle & 1]
    look(arena, pose, start.seen)
    excite(start.seen, x)
    return x


def _count(picks: Rows, decision: Decision) -> None:
    for k in range(len(picks)):
        picks[k] += (decision.macro == k).astype(np.float32)


def _trace(row: Rows, pose: Pose, decision: Decision) -> None:
    row[0], row[1], row[2] = pose.x, pose.y, decision.macro.astype(np.float32)
