"""The drivers of a wheeled base in the tests' room: `base_driver.py LIDAR HERTZ TWIST_TYPE`.

They share no code with hbrl. A post that is not on the map stands between the two goals. They print
`touched` if the base touches anything, and obey the faults `silent TOPIC` and `jump METRES`.
"""

import math
import sys

import geometry_msgs.msg
import rclpy.node
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from mobile_robots import HEIGHT, LIDARS, WIDTH, scan_at

POST, RADIUS, DT = (1.8, 2.3, 0.08), 0.22, 0.02


class Base(rclpy.node.Node):
    def __init__(self, lidar, hertz, twist_type):
        super().__init__("base")
        self.lidar, self.fault, self.offset = LIDARS[lidar], "", 0.0
        self.x, self.y, self.heading, self.speed, self.turn = 1.0, 2.0, 0.0, 0.0, 0.0
        self.scans = self.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        self.odometry = self.create_publisher(Odometry, "odom", 10)
        self.create_subscription(getattr(geometry_msgs.msg, twist_type), "cmd_vel", self.obey, 1)
        self.create_subscription(String, "stand_in/faults", self.spoil, 10)
        self.create_timer(DT, self.move)
        self.create_timer(1 / float(hertz), self.look)

    def obey(self, message):
        twist = getattr(message, "twist", message)
        self.speed, self.turn = twist.linear.x, twist.angular.z

    def spoil(self, message):
        self.fault = message.data
        self.offset += float(message.data.split()[1]) if "jump" in message.data else 0.0

    def move(self):
        self.heading += self.turn * DT
        self.x += self.speed * DT * math.cos(self.heading)
        self.y += self.speed * DT * math.sin(self.heading)
        to_post = math.dist((self.x, self.y), POST[:2]) - POST[2]
        if min(to_post, self.x, self.y, WIDTH - self.x, HEIGHT - self.y) < RADIUS:
            print("touched", flush=True)
        message = Odometry()
        pose, twist = message.pose.pose, message.twist.twist
        pose.position.x, pose.position.y = self.x + self.offset, self.y
        pose.orientation.z, pose.orientation.w = (
            math.sin(self.heading / 2),
            math.cos(self.heading / 2),
        )
        twist.linear.x, twist.angular.z = self.speed, self.turn
        self.send(self.odometry, "odom", message)

    def look(self):
        scan = scan_at(LaserScan(), self.x, self.y, self.heading, self.lidar, POST)
        self.send(self.scans, "scan", scan)

    def send(self, publisher, topic, message):
        message.header.stamp = self.get_clock().now().to_msg()
        if self.fault != f"silent {topic}":
            publisher.publish(message)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(Base(*sys.argv[1:]))
