"""The example's three lifts on the bench, behind drivers that the test can make fail."""

import math
from pathlib import Path

from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Bool, Float64MultiArray, Header

from bench import STEP, Bench
from hbrl.ros.transport.topic import stamp

EXAMPLE = Path(__file__).parent.parent / "config/hardware/lifts.yaml"
RISING = "{format: 1, task: lifting, structure: [push_more]}"
CREEPING = ["push:=0.002", "ticks:=100000", "return_to_start:=false"]
"""With the policy `RISING`: lifts that move all the time, and get nowhere."""
ROBOTS = ["robot_0", "robot_1", "robot_2"]
CONTROL = [*ROBOTS, "arbiter", "supervisor"]


class LiftBench(Bench):
    """Its controllers hold their last command for ever, and its drivers publish at every step."""

    turns = 1

    def __init__(self, folder, *arguments, nodes=CONTROL, **options):
        (policy := folder / "rising.yaml").write_text(RISING)
        super().__init__(
            "lifting",
            *(f"config:={EXAMPLE}", "backend:=hardware", f"out:={folder / 'run'}"),
            *(f"policy:={policy}", f"nodes:={','.join(nodes)}", *CREEPING, *arguments),
            nodes=nodes,
            **options,
        )
        self.wiring = self.graph.hardware.wiring(3)
        self.commands = [self.collect(each.commands, Float64MultiArray) for each in self.wiring]
        self.heights = [0.5] * 3
        self.stalled = set()
        self.orientation_w = 1.0
        self.silent = set()
        """Of `joints`, `imu` and `stop`."""
        self.stamp = self.clock.stamp
        """Gives the drivers' time."""
        self.pressed = False
        self.stop = self.publisher("emergency_stop", Bool)
        self._joints = self.publisher("joint_states", JointState)
        self._imu = self.publisher(self.graph.hardware.imu, Imu)
        self.drivers.append(self._drive)
        self.run(0.6, step=0.1)

    def speeds(self):
        """Return the upward speed that each controller holds."""
        pairs = zip(self.wiring, self.commands, strict=True)
        return [each.sign * sent[-1].data[0] if sent else 0.0 for each, sent in pairs]

    def statuses(self):
        return [self[name].status() for name in ROBOTS if name in self.groups]

    def states(self):
        return {status["state"] for status in self.statuses()}

    def causes(self):
        return "\n".join(status["cause"] for status in self.statuses())

    def enable(self):
        response = self.call("enable")
        assert response.success, response.message
        self.run(0.2)
        assert all(self.speeds())

    def assert_stopped(self, cause):
        assert self.speeds() == [0.0] * 3
        assert cause in self.causes()

    def assert_stops_after(self, timeout, cause, early=STEP):
        """Check both sides of a deadline. The last sign of life may have come `early`."""
        self.run(timeout - early - STEP)
        assert all(self.speeds())
        self.run(early + 3 * STEP)
        self.assert_stopped(cause)

    def _drive(self):
        header = Header(stamp=stamp(self.stamp()))
        joints = JointState(header=header)
        for lift, (each, speed) in enumerate(zip(self.wiring, self.speeds(), strict=True)):
            assert math.isfinite(speed)
            self.heights[lift] += speed * STEP * (lift not in self.stalled)
            joints.name.append(each.joint)
            joints.position.append(each.sign * (self.heights[lift] - each.offset))
        imu = Imu(header=header)
        imu.orientation.w = self.orientation_w
        for name, publisher, message in (
            ("imu", self._imu, imu),
            ("joints", self._joints, joints),
            ("stop", self.stop, Bool(data=self.pressed)),
        ):
            if name not in self.silent:
                publisher.publish(message)
