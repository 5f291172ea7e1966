"""The decoders agree with ROS's own serializer."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from hbrl.reports.bags.cdr import position_of, rows_of, text_of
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


@given(WORDS, WORDS)
def test_text_and_position(frame, child):
    assert text_of(serialize_message(String(data=frame))) == frame
    message = Odometry(child_frame_id=child)
    message.header.frame_id = frame
    message.pose.pose.position.x, message.pose.pose.position.y = 1.5, -2.25
    assert position_of(serialize_message(message)) == (1.5, -2.25)
