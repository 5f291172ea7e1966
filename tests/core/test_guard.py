"""No sequence of commands, readings and orders gets past a robot's safety rules."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.core.guard import Guard, State
from hbrl.core.limits import Axis, Limits
from hbrl.ros.nodes.timed_arbiter import Metronome

LIMITS, DT, JOG, TIMEOUT = Limits(0.25, 1.0, 0.0, 0.2), 0.01, 0.05, 0.25
INPUTS = ("sensor", "arbiter", "peer")
any_number = st.floats() | st.sampled_from([-1.0, 1.0])


def make(limits=LIMITS, **axis):
    timeouts = dict.fromkeys(INPUTS, TIMEOUT)
    return Guard([Axis(limits, DT, JOG, **axis)], timeouts, ["peer"], TIMEOUT)


def feed(guard, now, state=State.ENABLED):
    guard.hear("sensor", now)
    guard.hear("arbiter", now)
    guard.hear_peer("peer", state, now)


def enabled(limits=LIMITS, state=State.ENABLED, **axis):
    guard = make(limits, **axis)
    feed(guard, 0.0, state)
    guard.locate([0.1], 0.0)
    assert guard.start(state, 0.0) == ""
    return guard


@given(st.lists(st.tuples(any_number, st.integers(1, 150)), max_size=8), st.integers(0, 10))
def test_no_commands_take_a_late_lift_past_its_speed_or_travel(commands, late):
    guard, heights, now = enabled(delay=late * DT), [0.1] * (late + 1), 0.0
    for wanted, ticks in commands:
        for _ in range(ticks):
            feed(guard, now)
            guard.locate([heights[-1 - late]], now)
            guard.want([wanted])
            (speed,) = guard.command(now)
            assert abs(speed) <= LIMITS.speed
            heights.append(heights[-1] + DT * speed)
            now += DT
    assert LIMITS.low - 1e-9 <= min(heights) <= max(heights) <= LIMITS.high + 1e-9


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(0, 0.2)), max_size=60))
def test_bursts_and_gaps_do_not_get_past_the_acceleration(commands):
    guard, now = enabled(Limits(0.25, 1.0)), 0.0
    (before,) = guard.command(now)
    for wanted, gap in commands:
        feed(guard, now := now + gap)
        guard.want([wanted])
        (speed,) = guard.command(now)
        assert abs(speed - before) <= gap + 1e-9
        before = speed


EVENTS = st.one_of(
    st.tuples(st.sampled_from(["want", "jog"]), any_number),
    st.tuples(st.just("wait"), st.sampled_from([0.01, 0.1, 0.3])),
    st.tuples(st.just("hear"), st.sampled_from(INPUTS[:2])),
    st.tuples(st.sampled_from(["peer", "feed"]), st.sampled_from(State)),
    st.tuples(st.sampled_from(["emergency", "fault", "hazard"]), st.booleans()),
    st.tuples(st.just("start"), st.sampled_from([State.ENABLED, State.JOGGING])),
    st.tuples(st.sampled_from(["disable", "reset"]), st.none()),
)


@given(st.lists(EVENTS, max_size=40), st.sampled_from([State.ENABLED, State.JOGGING]))
def test_it_moves_only_while_all_has_been_well_since_it_was_started(events, state):
    guard, now = enabled(Limits(0.25, 1.0), state), 0.0
    heard, wrong, peer, allowed = dict.fromkeys(INPUTS, 0.0), {}, state, True
    guard.want([1.0])
    guard.jog([1.0], now)
    for kind, value in events:
        if kind == "wait":
            now += value
        elif kind in ("hear", "peer", "feed"):
            names = {"hear": [value], "peer": ["peer"], "feed": INPUTS}[kind]
            heard |= dict.fromkeys(names, now)
            peer = value if "peer" in names else peer
            for name in names:
                guard.hear_peer(name, value, now) if name == "peer" else guard.hear(name, now)
        elif kind == "start":
            if not guard.start(value, now):
                allowed, state = True, value
        else:
            wrong[kind] = value
            tell(guard, kind, value, now)
        silent = now > min(heard.values()) + TIMEOUT
        tilted = wrong.get("hazard") and state is State.ENABLED
        if silent or tilted or wrong.get("emergency") or wrong.get("fault") or kind == "disable":
            allowed = False
        (speed,) = guard.command(now)
        assert speed == 0 or (allowed and peer is state)
        assert abs(speed) <= (JOG if state is State.JOGGING else LIMITS.speed)
        assert speed <= 0 or not wrong.get("hazard")


def tell(guard, kind, value, now):
    {
        "want": lambda: guard.want([value]),
        "jog": lambda: guard.jog([value], now),
        "emergency": lambda: guard.set_emergency(value),
        "fault": lambda: guard.flag("wire", "is cut" * value),
        "hazard": lambda: guard.set_hazard("tilted" * value, [-1]),
        "disable": guard.disable,
        "reset": guard.reset,
    }[kind]()


def test_a_trip_latches_until_reset_and_a_reset_does_not_enable():
    guard = enabled()
    guard.want([1.0])
    assert guard.command(0.2)[0] > 0
    feed(guard, 0.26)  # as after a freeze, when the messages that have piled up come at once
    assert guard.command(0.26) == [0.0]
    assert "sensor: silent" in guard.cause
    assert "reset it first" in guard.start(State.ENABLED, 0.26)
    assert guard.reset() == ""
    assert guard.command(0.27) == [0.0]
    assert guard.start(State.ENABLED, 0.27) == ""
    assert guard.command(0.28)[0] > 0


def test_a_jog_lasts_only_while_it_is_repeated():
    guard = enabled(state=State.JOGGING)
    guard.jog([1.0], 0.0)
    speeds = []
    for tick in range(40):
        feed(guard, tick * DT, State.JOGGING)
        speeds += guard.command(tick * DT)
    assert (max(speeds), speeds[-1]) == (JOG, 0.0)


@pytest.mark.parametrize(("share", "trips"), [(1.0, False), (0.9, False), (0.0, True), (-1, True)])
def test_a_lift_that_stalls_or_runs_the_wrong_way_trips(share, trips):
    guard, height = enabled(Limits(0.25, 1.0), max_lag=0.1), 0.1
    guard.want([0.2])
    for tick in range(1000):
        feed(guard, tick * DT)
        guard.locate([height], tick * DT)
        height += share * DT * guard.command(tick * DT)[0]
    assert (guard.cause == "it does not follow its commands") == trips


@given(st.sampled_from([0.3, 0.5, 1.0, 1.7, 5.0]), st.floats(0, 1))
def test_ticks_keep_the_tasks_rate_whatever_the_drivers(rate, phase):
    metronome, ticks, on_arrival = Metronome(1.0, 0.0), [], []
    for arrival in ((phase + count) / rate for count in range(math.ceil(200 * rate))):
        while metronome.deadline < arrival:
            ticks.append(metronome.deadline)
            metronome.beat(ticks[-1])
        on_arrival.append(metronome.is_open(arrival))
        if on_arrival[-1]:
            ticks.append(arrival)
            metronome.beat(arrival)
    assert abs(len(ticks) - ticks[-1]) <= 2
    assert max(after - before for before, after in pairwise(ticks)) <= 2.5
    assert rate > 1 or all(on_arrival[2:])
