"""A policy that is a behavior decides as its layers would, written flat."""

from collections import namedtuple
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hbrl
from hbrl.core.control_paths import path_names, paths_taken
from hbrl.core.experience import blank_experience
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.nesting import nest
from hbrl.subsumption.policy import AS_RULE, make_policy
from hbrl.subsumption.tick import stages
from hbrl.subsumption.trials import TrialRunner, trials_of

Inner, Outer = namedtuple("Inner", "level"), namedtuple("Outer", "other level")
Told = namedtuple("Told", "speed")


class Constants(hbrl.Constants):
    pause: float = hbrl.tunable(0.2, 0.0, 1.0)


def total(o, c, memory):
    memory[0] += o.level
    return memory[0] if o.level < 0.6 else None


def step(state, commands, random, c):
    for robot in range(c.robots):
        state[robot] = hbrl.uniform(random, 0.0, 1.0)


THIRDS = hbrl.Table(lambda o, c: int(3 * o.level), "abc", {"back": lambda o, c: -c.pause})
BEHAVIORS = [
    hbrl.Behavior("high", lambda o, c: o.level if o.level > 0.8 else None, hold="pause"),
    hbrl.Behavior("total", total, memory=1),
    hbrl.Behavior("low", lambda o, c: 2.0 if o.level < 0.2 else None, THIRDS),
]
INNER = hbrl.Task(
    constants=Constants(robots=2, ticks=40),
    observation=Inner,
    command=Told,
    reset=lambda random, c: np.zeros(c.robots),
    observe=lambda state, robot, c: Inner(state[robot]),
    step=step,
    reward=lambda before, command, after, tick, c: command.speed,
    behaviors=BEHAVIORS,
)
FLAT = replace(
    INNER, observation=Outer, observe=lambda state, robot, c: (state[1 - robot], state[robot])
)
TOP = hbrl.Behavior("top", lambda o, c: 7.0 if o.other > 0.7 else None, hold=0.1)
LAST = hbrl.Behavior("last", lambda o, c: 9.0)


def run(task, policy, start=0, compiled=False):
    """Return an episode's commands, and its paths by name."""
    experience, episode = blank_experience(task), twin_episode(task, episode_loop(stages(task)))
    (task.runnable(episode) if compiled else episode)(
        experience, policy, None, 0, 0, start, task.record
    )
    names = np.array([*path_names(task.behaviors), "none"])
    return experience.commands.ravel().tolist(), names[
        paths_taken(task, experience)
    ].ravel().tolist()


def around(behavior, dt=0.1):
    task = replace(FLAT, behaviors=[TOP, behavior, LAST]).configured({"dt": dt})
    return task, make_policy(task, [0, 1, 2])


@given(
    layers=st.lists(st.integers(0, 2), min_size=1, unique=True),
    exceptions=st.lists(st.sampled_from([AS_RULE, 0, 1]), min_size=3, max_size=3),
    pause=st.floats(0, 1),
    dt=st.sampled_from([0.1, 0.25]),
    depth=st.integers(1, 4),
    start=st.integers(0, 99),
)
def test_it_decides_as_the_same_layers_written_flat(layers, exceptions, pause, dt, depth, start):
    tuned = np.array([pause])
    policy = make_policy(INNER, layers, exceptions={2: exceptions})._replace(tuned=tuned)
    behavior = nest("in", INNER, policy, None)
    for _ in range(depth - 1):
        middle = replace(INNER, behaviors=[behavior])
        behavior = nest("in", middle, make_policy(middle, [0]), None)
    flat = replace(FLAT, behaviors=[*BEHAVIORS, TOP, LAST]).configured({"dt": dt})
    written = make_policy(flat, [3, *layers, 4], exceptions={2: exceptions})._replace(tuned=tuned)
    commands, controllers = run(flat, written, start)
    paths = [x if x in ("top", "last") else "in > " * depth + x for x in controllers]
    assert run(*around(behavior, dt), start) == (commands, paths)


def test_a_condition_silences_it_and_its_memory_goes_on():
    policy = make_policy(INNER, [0, 1])
    always = run(*around(nest("in", INNER, policy, None)))
    task, outer = around(nest("in", INNER, policy, None, when=lambda o, c: o.level > 0.25))
    experience = blank_experience(task)
    twin_episode(task, episode_loop(stages(task)))(experience, outer, None, 0, 0, 0, task.record)
    allowed = experience.observations[:-1, :, 1].ravel() > 0.25
    expected = [
        (command, path) if may or path == "top" else (9.0, "last")
        for command, path, may in zip(*always, allowed, strict=True)
    ]
    assert list(zip(*run(task, outer), strict=True)) == expected
    assert {"in > total", "in > high"} < {path for _, path in expected}
    assert run(task, outer) != always


def test_it_sees_what_it_is_shown():
    behavior = nest("in", INNER, make_policy(INNER, [0]), None, sees=lambda o, c: 0.9)
    assert set(zip(*run(*around(behavior)), strict=True)) == {(0.9, "in > high"), (7.0, "top")}


def test_compiled_and_in_lanes_three_levels_decide_as_in_python():
    policy = make_policy(INNER, [2, 0, 1], {2: [0, 0, 1]})._replace(tuned=np.array([0.4]))
    middle, layers = around(nest("in", INNER, policy, None, when=lambda o, c: o.other > 0.1))
    task, outer = around(nest("mid", middle, layers._replace(structure=np.array([1])), None))
    commands, paths = run(task, outer, 3)
    assert "mid > in > total" in paths
    assert run(task, outer, 3, compiled=True) == (commands, paths)
    outcomes = TrialRunner(task, outer, 0, log=False)(trials_of(task, outer, np.arange(16)))
    assert outcomes.reward[3] == pytest.approx(sum(commands) / 2)
