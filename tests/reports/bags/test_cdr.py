"""The decoders agree with ROS's own serializer."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from std_msgs.msg import Float64MultiArray, String

from hbrl.reports.bags.cdr import numbers_of, rows_of, statuses_of, text_of
from hbrl.ros.topic import Rows

WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)


@given(st.lists(WORDS, min_size=1, max_size=4), st.integers(1, 3), st.integers(0, 4))
def test_rows(columns, robots, leading):
    values = np.random.default_rng(0).normal(size=(3, robots, len(columns)))
    layout = Rows(robots, columns, leading)
    rows = rows_of([serialize_message(layout.pack(each, range(leading))) for each in values])
    assert rows.columns == columns
    assert rows.leading.tolist() == [list(range(leading))] * 3
    assert np.array_equal(rows.values, values)


@given(WORDS, st.lists(st.floats(allow_nan=False), max_size=3))
def test_text_and_numbers(words, numbers):
    assert text_of(serialize_message(String(data=words))) == words
    assert numbers_of(serialize_message(Float64MultiArray(data=numbers))).tolist() == numbers


@given(st.lists(st.tuples(st.integers(0, 3), WORDS, WORDS, WORDS), max_size=3))
def test_diagnostics(statuses):
    message = DiagnosticArray()
    for level, name, words, source in statuses:
        status = DiagnosticStatus(
            level=bytes([level]), name=name, message=words, hardware_id=source
        )
        status.values = [KeyValue(key=name, value=words)] * level
        message.status.append(status)
    assert list(statuses_of(serialize_message(message))) == statuses
