"""The decoders agree with ROS's own serializer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from rosbags.typesys import Stores, get_typestore
from std_msgs.msg import String

from hbrl.bags.messages import rows_of, standard_types, text_of
from hbrl.bags.writer import define
from hbrl.ros.transport.topic import Rows

WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)


@given(st.lists(WORDS, min_size=1, max_size=4), st.integers(1, 3), st.integers(0, 4))
def test_rows(columns, robots, leading):
    values = np.random.default_rng(0).normal(size=(3, robots, len(columns)))
    layout = Rows(robots, columns, leading)
    rows = rows_of([serialize_message(layout.pack(each, range(leading))) for each in values])
    assert rows.columns == columns
    assert rows.leading.tolist() == [list(range(leading))] * 3
    assert np.array_equal(rows.values, values)


@given(WORDS)
def test_text(words):
    assert text_of(serialize_message(String(data=words))) == words


@pytest.mark.parametrize(
    "kind",
    [
        "sensor_msgs/msg/Imu",
        "diagnostic_msgs/msg/DiagnosticArray",
        "rcl_interfaces/msg/ParameterDescriptor",
    ],
)
def test_a_type_that_is_defined_from_its_class_is_the_standard_one(kind):
    define(kind, types := get_typestore(Stores.EMPTY))
    assert types.hash_rihs01(kind) == standard_types().hash_rihs01(kind)
