"""Which publishers count as beating, and when they count as silent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.ros.safety.emergency_stop import BURST, MISSED, SLOWEST, Heartbeat

TIMEOUT = 0.25


@given(st.floats(0.002, SLOWEST - 0.01), st.booleans())
def test_a_steady_publisher_is_silent_after_the_timeout_or_some_periods(period, value):
    heartbeat, count = Heartbeat(TIMEOUT), int(BURST / period) + 3
    for beat in range(count):
        assert not heartbeat.is_silent(beat * period)
        heartbeat.hear(value, beat * period)
    deadline = (count - 1) * period + max(TIMEOUT, MISSED * period)
    assert not heartbeat.is_silent(deadline - 1e-6)
    assert heartbeat.is_silent(deadline + 1e-6)


@pytest.mark.parametrize("copies", [1, 5])
@given(gaps=st.lists(st.floats(0.0, 10.0), max_size=20))
def test_a_button_that_sends_only_its_changes_is_never_silent(copies, gaps):
    heartbeat, now = Heartbeat(TIMEOUT), 0.0
    for change, gap in enumerate(gaps):
        now += gap
        for _ in range(copies):
            heartbeat.hear(change % 2 == 0, now := now + 0.05)
    assert not heartbeat.is_silent(now + 1e6)
