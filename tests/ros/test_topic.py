import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float64MultiArray

from hbrl.ros.transport.topic import Rows, RowSerializer

NUMBERS = st.floats(allow_nan=False)


@given(st.lists(st.text("abτ,", min_size=1), min_size=1, max_size=4), st.integers(0, 3), st.data())
def test_rows_survive_serializing_however_their_layouts_follow_each_other(columns, leading, data):
    kinds, serialize = [Rows(2, columns, leading), Rows(2, columns[::-1], leading)], RowSerializer()
    for rows in data.draw(st.lists(st.sampled_from(kinds), min_size=2, max_size=5)):
        size = 2 * len(columns)
        values = np.reshape(data.draw(st.lists(NUMBERS, min_size=size, max_size=size)), (2, -1))
        sent = rows.pack(values, range(leading))
        received = deserialize_message(serialize(sent), Float64MultiArray)
        assert received == sent
        assert rows.unpack(received)[0] == tuple(range(leading))
        assert (rows.unpack(received)[1] == values).all()
