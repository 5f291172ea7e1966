"""Memory over many ticks of the wall-clock pace, recording: `memory.py [TICKS]`.

A million ticks at 200 Hz take 83 minutes. So the nodes share one process, in shadow mode, with a
tick so short that it goes as fast as they do, and drivers that answer each command at once.
"""

import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from sensor_msgs.msg import Imu, JointState

from hbrl.ros.launch.preparing import prepare
from hbrl.ros.node import Node
from hbrl.ros.spinning import spin
from hbrl.ros.transport.isolation import isolated
from hbrl.ros.transport.topic import Topic

SETTINGS = "backend:=hardware shadow:=true dt:=1e-6 max_speed:=1 max_acceleration:=1"
LIFTS = "travel:=[0,4] coast:=false emergency_stop:=null"
PATIENT = "return_to_start:=false episodes:=1000000 timeout:=10 sensor_timeout:=10"


class Drivers(Node):
    ticks = 0

    def __init__(self, name, graph, bus):
        super().__init__(name, graph, bus)
        self._send_joints, self._send_imu = map(self.sender, graph.readings)
        self._joints = JointState(
            name=[x.name for x in graph.online.robot.joints], position=[2.0, 2.1, 2.2]
        )
        self._joints.velocity = self._joints.effort = [0.0] * 3
        self._imu, self._waiting = Imu(), False
        self.listen(graph.robot_topics[-1].cmd_vel, self._on_command)
        self.listen(graph.robot_topics[-1].sensors, lambda _: setattr(self, "_waiting", False))
        self.listen(graph.topics.decisions, lambda _: setattr(Drivers, "ticks", Drivers.ticks + 1))

    def _on_command(self, _message):
        if not self._waiting:
            self._waiting = True
            self._send_imu(self._imu)
            self._send_joints(self._joints)


def resident_megabytes():
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(ticks):
    os.environ.update(isolated(os.environ, None, "localhost"))
    marks, rows = [ticks * tenth // 10 for tenth in (1, 2, 4, 6, 8, 10)], []

    def stop():
        if Drivers.ticks >= marks[0]:
            rows.append(f"| {marks.pop(0):,} | {resident_megabytes():.1f} |")
        return not marks

    with tempfile.TemporaryDirectory() as out, redirect_stdout(sys.stderr):
        graph, plan = prepare("lifting", f"out:={out} {SETTINGS} {LIFTS} {PATIENT}".split())
        status = graph.topics.status["arbiter"]
        graph.topics.status["drivers"] = Topic("drivers/status", status.kind)
        graph.nodes["drivers"] = "__main__:Drivers"
        spin(graph, [*plan.nodes, "drivers"], stop)
    print("| Ticks | Resident memory, MB |", "|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
