import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.compiling import compiled
from hbrl.core.limits import Limits, limited

ROUNDING = 1e-9

bounds = st.floats(0.01, 100) | st.just(math.inf)
axes = st.builds(Limits, bounds, bounds, st.floats(-2, 0), st.floats(0.001, 5))
commands = st.floats() | st.floats(-10, 10)
held_commands = st.lists(st.tuples(commands, st.integers(1, 60)), min_size=1, max_size=6)
ticks = st.floats(0.001, 0.5)


@given(axes, st.floats(0, 1), held_commands, ticks)
def test_no_commands_get_past_speed_acceleration_or_travel(limits, share, held, dt):
    position, speed = limits.low + share * (limits.high - limits.low), 0.0
    for wanted in (command for command, count in held for _ in range(count)):
        before, speed = speed, limited(wanted, speed, position, limits, dt)
        position += speed * dt
        assert abs(speed) <= limits.speed
        assert abs(speed - before) <= limits.acceleration * dt + ROUNDING
        assert limits.low - ROUNDING <= position <= limits.high + ROUNDING


@given(commands, st.floats(-10, 10), st.floats(-3, 6) | st.just(math.nan), axes, ticks)
def test_compiled_limits_are_the_same(wanted, speed, position, limits, dt):
    arguments = wanted, speed, position, limits, dt
    assert compiled(limited)(*arguments) == limited(*arguments)


def test_a_command_within_the_limits_is_followed():
    assert limited(0.25, 0.2, 1.0, Limits(0.5, 1.0, 0.0, 2.0), 0.1) == 0.25


def test_an_axis_reaches_the_end_of_its_travel_and_rests_there():
    position = speed = 0.0
    for _ in range(40):
        speed = limited(9.0, speed, position, Limits(0.5, 1.0, 0.0, 1.0), 0.1)
        position += 0.1 * speed
    assert (position, speed) == pytest.approx((1.0, 0.0))


def test_outside_its_travel_an_axis_may_only_come_back():
    limits = Limits(low=0.0, high=1.0)
    assert [limited(wanted, 0.0, 1.5, limits, 0.1) for wanted in (1.0, -1.0)] == [0.0, -1.0]


@pytest.mark.parametrize("limits", [Limits(), Limits(1.0, 100.0, 0.0, 2.0)])
def test_an_unknown_command_or_position_stops_the_axis(limits):
    assert limited(math.nan, 0.5, 1.0, limits, 0.1) == 0.0
    assert limited(0.5, 0.5, math.nan, limits, 0.1) == 0.0


@pytest.mark.parametrize("end", [1e40, 1e308, math.inf])
def test_a_far_end_holds_nothing_back(end):
    assert compiled(limited)(0.05, 0.0, 0.0, Limits(1.0, 1.0, -end, end), 0.1) == 0.05
