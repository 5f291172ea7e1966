"""Which constants a behavior reads."""

# ruff: noqa: PLW0108 - a lambda that only calls a helper is what is being searched

from functools import partial, wraps
from types import ModuleType

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.behavior import Behavior
from hbrl.core.dependencies import constants_read
from hbrl.tasks import load_task

NAMES = ("near", "speed", "gain", "unused")


def near(o, k):
    return o.gap < k.near


def too_fast(seen):
    return seen.speed > seen.gap


def again(o, c):
    return again(o, c) + c.gain


def closing_over(helper):
    return lambda o, c: helper(o, c)


def logged(rule):
    return wraps(rule)(lambda *arguments: rule(*arguments))


class Rule:
    def __call__(self, o, c):
        return self.part(c)

    def part(self, c):
        return c.gain


helpers = ModuleType("helpers")
helpers.near, helpers.other = near, again
compiled_near, LISTED = numba.njit(near), {"a": [near]}


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        (lambda o, c: np.clip(o.speed, 0, c.gain), ["gain"]),
        (lambda o, c: c.speed if near(o, c) else None, ["speed", "near"]),
        (lambda o, c: too_fast(o), []),
        (lambda o, c: [c["near"] * x for x in o], ["near"]),
        (lambda o, c: compiled_near(o, c), ["near"]),
        (lambda o, c: LISTED["a"][0](o, c), ["near"]),
        (lambda o, c: helpers.other(o, c), ["gain"]),
        (closing_over(near), ["near"]),
        (logged(near), ["near"]),
        (partial(near), ["near"]),
        (again, ["gain"]),
        (Rule(), ["gain"]),
    ],
)
def test_a_constant_is_found_wherever_the_rule_reads_it(rule, names):
    assert constants_read(Behavior("b", rule), NAMES) == names


@given(st.sampled_from(["lifting", "lifting-incremental-20"]), st.data())
def test_no_rule_reads_a_constant_that_was_not_found(name, data):
    task, read = load_task(name), set()
    behavior = data.draw(st.sampled_from(task.behaviors))

    class Watched:
        def __getattr__(self, key):
            read.add(key)
            return getattr(task.constants, key)

    numbers = (data.draw(st.floats(0, 9)) for _ in range(3))
    behavior.rule(task.observation(*numbers, data.draw(st.integers(0, 2))), Watched())
    assert read <= set(constants_read(behavior, task.constants))


def test_a_table_reads_other_constants_than_its_rule():
    task = load_task("lifting")
    behavior = task.behaviors[task.indices(["dont_go_fast"])[0]]
    assert set(constants_read(behavior, task.constants)) == {"fast", "brake"}
    assert constants_read(behavior, task.constants, tabled=True) == ["brake"]
