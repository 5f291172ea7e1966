"""Commands reach their messages whole, and setpoints keep to their limits."""

from array import array
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hbrl.bags.messages import blank_message
from hbrl.core.commands import Joint, JointPositionCommand, JointVelocityCommand, TwistCommand

DT = 0.05
numbers = st.floats(-3, 3)
joints = st.builds(
    Joint,
    st.just("joint"),
    st.floats(0.5, 3),
    max_acceleration=st.sampled_from([2.0, 20.0, float("inf")]),
    travel=st.just((-1.0, 2.0)),
    offset=numbers,
    sign=st.sampled_from([1, -1]),
)


@given(st.sampled_from([JointVelocityCommand, JointPositionCommand]), joints, numbers)
def test_a_joints_command_is_read_as_it_was_written(kind, joint, value):
    topic, message = kind("commands", [joint]), SimpleNamespace(data=array("d"))
    topic.fill(message, [value])
    assert topic.read(message) == pytest.approx([value], abs=1e-12)


@given(st.booleans(), numbers, numbers)
def test_a_twist_is_read_as_it_was_written(stamped, speed, turn):
    topic = TwistCommand("cmd_vel", 1.0, stamped=stamped)
    topic.fill(message := blank_message(topic.message_type), [speed, turn])
    twist = message.twist if stamped else message
    assert topic.read(message) == [twist.linear.x, twist.angular.z] == [speed, turn]


@given(joints, st.floats(-1, 2), st.lists(numbers, min_size=1, max_size=20))
def test_a_setpoint_keeps_to_the_limits_and_comes_to_rest_at_its_goal(joint, start, goals):
    control, path = JointPositionCommand("commands", [joint]).control(), [start, start]
    control.rest_at([start])
    for goal in goals + goals[-1:] * 200:
        path += control.follow([goal], path[-1:], DT)
        speed, before = (path[-1] - path[-2]) / DT, (path[-2] - path[-3]) / DT
        assert -1.0 <= path[-1] <= 2.0
        assert abs(speed) <= joint.max_speed + 1e-9
        assert abs(speed - before) <= joint.max_acceleration * DT + 1e-6
    assert path[-2:] == pytest.approx([min(max(goals[-1], -1.0), 2.0)] * 2, abs=1e-9)
