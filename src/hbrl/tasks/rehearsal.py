"""Episodes in plain Python, where every index is checked, and so is all that a function returns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import isfinite
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.behavior import Behavior, Table
from hbrl.core.errors import InputError
from hbrl.core.experience import Experience, blank_experience
from hbrl.core.task import Task
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import make_policy, table_rows
from hbrl.subsumption.tick import stages, totals
from hbrl.tasks.blame import blaming, environment_behind, place_of
from hbrl.tasks.environment_sizes import handed_down

FIRST_TICKS = 3
"""A fault that shows within this many ticks of a new file is named with its line."""

_NUMBER = (int, float, np.integer, np.floating, np.bool_)

Function = Callable[..., Any]
Judge = Callable[[Any], str | None]
"""Says what is wrong with a function's result, if anything is."""


class Call(NamedTuple):
    """A function, and a print of what it returned and of the state that it left."""

    function: Function
    trace: tuple[str, bytes]


class Rehearsal:
    """Runs a task uncompiled, and refuses the first result that breaks the contract."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.calls: list[Call] = []
        """Those of the last episode."""
        self._state: Any = None
        self._layout: tuple[Any, ...] | None = None
        self._command = partial(_numbers, task.command._fields)
        number = partial(_numbers, None)
        observation: Judge = partial(_numbers, task.observation._fields)
        if environment_behind(task.observe):  # Its shape is checked, and a ray may read inf or NaN.
            observation = _anything
        self._watched = replace(
            task,
            compiles=False,
            reset=self._watch(task.reset, self._start, writes=True),
            observe=self._watch(task.observe, observation),
            step=self._watch(task.step, self._stepped, writes=True),
            reward=self._watch(task.reward, number),
            measures=[self._watch(each, number) for each in task.measures],
            features=[self._watch(each, number) for each in task.features if callable(each)],
            score=self._watch(task.score, number),
            idle=task.idle and self._watch(task.idle, self._command),
            behaviors=[self._behavior(each) for each in task.behaviors],
        )

    def run(
        self, structure: Sequence[int], start: int, *, ticks: int = 0, tabled: bool = False
    ) -> Experience:
        """Run an episode, or its first `ticks`. If `tabled`, every table chooses at random."""
        task, c = self._watched, self.task.record.copy()
        policy, experience = make_policy(task, structure), blank_experience(task)
        for index, rows in enumerate(table_rows(task)):
            if tabled and (table := task.behaviors[index].table):
                policy.tabled[index], policy.tables[rows] = True, 1 / len(table.choices)
        loop = episode_loop(stages(task), partial(_end_after, ticks))
        self.calls, self._state = [], None
        with np.errstate(all="ignore"), suppress(_EnoughError):
            twin_episode(task, loop)(experience, policy, None, 0, start, start, c)
            totals(task, experience)
        rows = experience.observations[: ticks or None, 0].tolist()
        for feature, row in product(filter(callable, task.features), rows):
            feature(task.observation(*row), c)
        return experience

    def _watch(self, function: Function, judge: Judge, *, writes: bool = False) -> Function:
        def watched(*arguments: Any) -> Any:
            before = _bytes(self._state)
            result = function(*arguments)
            fault, after = judge(result), _bytes(self._state)
            if after != before and not writes:
                fault = "changes the state, which only step may do"
            if fault:
                raise InputError(place_of(function) + fault)
            self.calls.append(Call(function, ("", after) if writes else (repr(result), b"")))
            return result

        return watched

    def _behavior(self, behavior: Behavior) -> Behavior:
        rule = self._watch(behavior.rule, lambda x: None if x is None else self._command(x))
        if (nested := behavior.nested) and nested.sees:
            rule = _after(self._watch(nested.sees, partial(_numbers, nested.observation)), rule)
        if (table := behavior.table) is None:
            return replace(behavior, rule=rule)
        state = self._watch(table.state, partial(_index, len(table.states)))
        actions = {words: self._watch(each, self._command) for words, each in table.actions.items()}
        return replace(behavior, rule=rule, table=Table(state, table.states, actions))

    def _start(self, state: Any) -> str | None:
        self._state = state
        if not self.task.compiles:
            return None
        if not isinstance(state, np.ndarray) or state.dtype.hasobject:
            return f"should return one NumPy array of numbers, not {state!r:.60}"
        self._layout = self._layout or (state.shape, state.dtype)
        if self._layout != (state.shape, state.dtype):
            return f"should always return one shape, not {self._layout[0]} and {state.shape}"
        return self._stepped(None)

    def _stepped(self, result: Any) -> str | None:
        state = self._state
        if result is not None:
            return "should change the state in place, and return nothing"
        if isinstance(state, np.ndarray) and state.dtype.kind == "f" and np.isnan(state).any():
            return f"leaves a NaN at {np.argwhere(np.isnan(state))[0].tolist()} of the state"
        return None


def try_first_ticks(task: Task) -> None:
    """Run the hand design for `FIRST_TICKS`, unless that would start a simulator for nothing."""
    if not handed_down():
        with blaming():
            Rehearsal(task).run(task.indices(task.hand_design), 0, ticks=FIRST_TICKS)


class _EnoughError(Exception):
    """Ends an episode early."""


def _end_after(ticks: int, _memory: Any, _policy: Any, _experience: Any, tick: int) -> None:
    if tick + 1 == ticks:
        raise _EnoughError


def _after(sees: Function, rule: Function) -> Function:
    """Have what a nested policy is shown judged before its rule fails on it."""
    return lambda o, c, memory: (sees(o, c), rule(o, c, memory))[1]


def _bytes(state: Any) -> bytes:
    return state.tobytes() if isinstance(state, np.ndarray) else b""


def _anything(_result: Any) -> None:
    pass


def _numbers(fields: Sequence[str] | None, result: Any) -> str | None:
    """Judge a value for each of `fields`, or with None a lone number."""
    names = fields or ("its result",)
    members = list(result) if fields and isinstance(result, tuple | np.ndarray) else [result]
    if len(members) != len(names) or not all(isinstance(each, _NUMBER) for each in members):
        wanted = f"a tuple ({', '.join(names)}) of numbers" if len(names) > 1 else "one number"
        return f"should return {wanted}, not {result!r:.80}"
    bad = (f"{name} is {x}" for name, x in zip(names, members, strict=True) if not isfinite(x))
    return next((f"{each}, and should be finite" for each in bad), None)


def _index(count: int, result: Any) -> str | None:
    if result is None or (isinstance(result, Integral | np.bool_) and 0 <= int(result) < count):
        return None
    return f"should return None or a state from 0 to {count - 1}, not {result!r:.60}"
