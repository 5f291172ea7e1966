"""Bare rclpy relays with the hops of hbrl's command path: `python relays.py arbiter|ROBOT`."""

import sys
from functools import partial

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def robot(node, index):
    sensors = node.create_publisher(Float64MultiArray, f"robot_{index}/sensors", 1)
    commands = node.create_publisher(Float64MultiArray, f"lift_{index}_controller/commands", 1)

    def sense(message):
        sensors.publish(Float64MultiArray(data=[message.position[index]]))

    def drive(message):
        commands.publish(Float64MultiArray(data=[message.twist.linear.z]))

    node.create_subscription(JointState, "joint_states", sense, NEWEST)
    node.create_subscription(TwistStamped, f"robot_{index}/cmd_vel", drive, NEWEST)


def arbiter(node):
    publishers = [node.create_publisher(TwistStamped, f"robot_{i}/cmd_vel", 1) for i in range(3)]
    heights = {}

    def on_sensors(index, message):
        heights[index] = message.data[0]
        if len(heights) == 3:
            for each, publisher in enumerate(publishers):
                command = TwistStamped()
                command.twist.linear.z = float(heights.pop(each) < 2.8)
                publisher.publish(command)

    for index in range(3):
        topic = f"robot_{index}/sensors"
        node.create_subscription(Float64MultiArray, topic, partial(on_sensors, index), NEWEST)


if __name__ == "__main__":
    rclpy.init()
    node, executor = rclpy.create_node(f"relay_{sys.argv[1]}"), EventsExecutor()
    arbiter(node) if sys.argv[1] == "arbiter" else robot(node, int(sys.argv[1]))
    executor.add_node(node)
    while rclpy.ok():
        executor.spin_once(timeout_sec=0.1)
