"""Play a mux's inputs and its reward, at 20 Hz: `python -m timing.mux_inputs COUNT`."""

import random
import sys
import time

import rclpy
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Float64

rclpy.init()
node, dice = rclpy.create_node("inputs"), random.Random(0)
inputs = [node.create_publisher(TwistStamped, f"input_{n}", 1) for n in range(int(sys.argv[1]))]
reward = node.create_publisher(Float64, "earned", 1)
node.create_subscription(TwistStamped, "cmd_vel_out", lambda _: None, 1)
while rclpy.ok():
    for number, publisher in enumerate(inputs):
        command = TwistStamped()
        command.twist.linear.x = 0.01 * number
        publisher.publish(command)
    reward.publish(Float64(data=dice.random()))
    time.sleep(0.05)
