"""The codec and rclpy read each other's bytes, for any message."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from hbrl.bags.topics import message_class
from hbrl.ros.transport.codec import codec_of

OWN = ["sensor_msgs/JointState", "sensor_msgs/Imu", "sensor_msgs/LaserScan", "sensor_msgs/Image"]
OWN += ["nav_msgs/Odometry", "geometry_msgs/TwistStamped", "std_msgs/Float64MultiArray"]
OWN += ["sensor_msgs/PointCloud2", "sensor_msgs/NavSatFix", "visualization_msgs/Marker"]
LEFT_TO_RCLPY = ["diagnostic_msgs/DiagnosticArray", "std_msgs/Empty"]
PLAIN = {
    "double": st.floats(allow_nan=False),
    "float": st.floats(allow_nan=False, width=32),
    "boolean": st.booleans(),
    "octet": st.binary(min_size=1, max_size=1),
    "string": st.text("abτ", max_size=9),
}


def values(idl):
    if found := re.fullmatch(r"sequence<(.+)>", idl):
        return st.lists(values(found[1]), max_size=3)
    if found := re.fullmatch(r"(.+)\[(\d+)\]", idl):
        return st.lists(values(found[1]), min_size=int(found[2]), max_size=int(found[2]))
    if found := re.fullmatch(r"(u?)int(\d+)", idl):
        low = 0 if found[1] else -(2 ** (int(found[2]) - 1))
        return st.integers(low, low + 2 ** int(found[2]) - 1)
    if idl in PLAIN:
        return PLAIN[idl]
    fields = (kind := message_class(idl)).get_fields_and_field_types()
    return st.builds(kind, **{name: values(each) for name, each in fields.items()})


@pytest.mark.parametrize("name", OWN + LEFT_TO_RCLPY)
@settings(max_examples=15)
@given(data=st.data())
def test_it_agrees_with_rclpy_and_refuses_what_is_cut_short(name, data):
    kind, message = message_class(name), data.draw(values(name))
    (new, encode, decode), written = codec_of(kind), serialize_message(message)
    assert (encode is not serialize_message) == (name in OWN)
    assert decode(written) == deserialize_message(encode(message), kind) == message
    assert new() == kind()
    cut = written[: data.draw(st.integers(4, len(written)))]
    with suppress(ValueError):
        assert decode(cut) == message  # only padding was lost
