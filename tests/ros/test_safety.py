"""Faults with real processes, one a test. test_deadlines.py has the rules and their deadlines."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray

from camera_robots import EXAMPLE as CAMERA_EXAMPLE
from hbrl.ros.console import console
from hbrl.ros.transport import context as transport
from lab import CONTROLLERS, CREEPING, TIMEOUT
from launches import HBRL, PATIENCE, Launched, finished, frozen, own_domain, up

MUX = """
twist_mux:
  ros__parameters:
    use_stamped: false
    topics:
      joy: {topic: joy, timeout: 10, priority: 2}
      nav: {topic: nav, timeout: 10, priority: 1}
"""
REMAPPING = """
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch_ros.actions import SetRemap

def generate_launch_description():
    ours = IncludeLaunchDescription({file!r}, launch_arguments={arguments!r}.items())
    return LaunchDescription([GroupAction([SetRemap("cmd_vel_out", "/base/cmd_vel"), ours])])
"""


class Base:
    """A base that holds its last command for ever, and a joystick that drives it forward."""

    def __init__(self, line, topic):
        self.line, self.speed, forward = line, 0.0, Twist()
        joystick, forward.linear.x = line.node.create_publisher(Twist, "joy", 1), 1.0
        line.node.create_timer(0.05, lambda: joystick.publish(forward))
        self.subscription = line.node.create_subscription(Twist, topic, self._on_command, 10)

    def wait_for(self, condition):
        assert self.line.wait(condition, PATIENCE)

    def wait_until_watched(self):
        """Wait until it moves, and the supervisor and the recorder have heard the mux."""
        watchers = self.line.node.count_subscribers
        self.wait_for(lambda: self.speed and watchers("/hbrl/mux/pulse") == 2)
        self.line.wait(lambda: False, 1.0)
        assert self.speed

    def assert_stops(self, run):
        self.wait_for(lambda: not run.processes())
        self.wait_for(lambda: not self.speed)
        assert "Traceback" not in run.output

    def _on_command(self, message):
        self.speed = message.linear.x


@pytest.fixture
def mux_arguments(tmp_path):
    (config := tmp_path / "mux.yaml").write_text(MUX)
    return {"config": str(config), "out": str(tmp_path / "run"), "stop_timeout": str(TIMEOUT)}


@pytest.fixture
def mux(mux_arguments):
    words = [f"{key}:={value}" for key, value in mux_arguments.items()]
    with own_domain(), Launched(*HBRL, "up", "mux", *words) as run, console("", None) as line:
        base = Base(line, "cmd_vel_out")
        base.wait_until_watched()
        yield run, base


def kill(*pids):
    """Kill processes so that none of them can act on another's death."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            os.kill(pid, number)


def test_the_recorder_alone_stops_the_base(mux):
    run, base = mux
    kill(run.process.pid, run.node("mux"), run.node("supervisor"))
    base.assert_stops(run)
    assert "mux is silent, and its controller on /cmd_vel_out was sent zero" in run.output


def test_the_launch_alone_stops_the_base(mux):
    run, base = mux
    kill(*map(run.node, ("mux", "supervisor", "recorder")))
    base.assert_stops(run)
    assert "the controller of mux was sent zero" in run.output


def test_the_launch_says_so_if_nothing_can_stop_the_base(mux):
    run, base = mux
    base.line.node.destroy_subscription(base.subscription)
    kill(run.node("mux"))
    assert run.wait() == 1
    assert "THE ROBOT MAY BE MOVING" in run.output


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGQUIT])
def test_ctrl_z_and_ctrl_backslash_end_a_node_in_order(mux, number):
    run, base = mux
    os.kill(run.node("mux"), number)
    base.assert_stops(run)
    assert "sent zero" not in run.output


def test_ros2_launch_alone_stops_a_remapped_base(mux_arguments, tmp_path):
    pytest.importorskip("launch_ros")
    ours = Path(__file__).parents[2] / "launch/mux.launch.py"
    theirs = tmp_path / "robot.launch.py"
    theirs.write_text(REMAPPING.format(file=str(ours), arguments=mux_arguments))
    with own_domain(), Launched("ros2", "launch", theirs) as run, console("", None) as line:
        base = Base(line, "/base/cmd_vel")
        base.wait_until_watched()
        kill(*map(run.node, ("mux", "supervisor", "recorder")))
        base.assert_stops(run)
        assert "the controller of mux was sent zero" in run.output


STRANGER = """
import sys, rclpy, std_msgs.msg
rclpy.init(args=[])
node = rclpy.create_node("stranger")
node.create_publisher(std_msgs.msg.Float64MultiArray, sys.argv[1], 1)
rclpy.spin(node)
"""


def test_a_discovery_server_hides_no_second_publisher(tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {
        "ROS_DISCOVERY_SERVER": f"127.0.0.1:{port}",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_SUPER_CLIENT": "false",
    }
    nodes = "nodes:=robot_0,supervisor"
    server = ["-i", "0"] if os.environ.get("ROS_DISTRO") == "jazzy" else ["42"]
    with (
        own_domain(**variables),
        Launched("fast-discovery-server", *server, "-l", "127.0.0.1", "-p", port),
        Launched(sys.executable, "-c", STRANGER, CONTROLLERS[0]),
        up("lifting", tmp_path, *CREEPING, "backend:=hardware", nodes) as run,
    ):
        run.wait_for(lambda: f"/{CONTROLLERS[0]}: has a second publisher" in run.output)


def test_a_whole_frame_waits_for_a_robot_that_is_held_up(tmp_path):
    """It arrives, or else the launch has named the kernel's limit."""
    arguments = f"config:={CAMERA_EXAMPLE}", "nodes:=robot_0"
    with own_domain(), up("trails", tmp_path, *arguments) as run, console("", None) as line:
        node, sensed, odometry = line.node, [], Odometry()
        camera = node.create_publisher(Image, "image_raw", 1)
        wheels = node.create_publisher(Odometry, "diff_drive_controller/odom", 1)
        node.create_subscription(Float64MultiArray, "robot_0/sensors", sensed.append, 10)

        def show(height, width):
            wheels.publish(odometry)
            image = Image(height=height, width=width, encoding="rgb8", step=3 * width)
            image.data.frombytes(bytes(3 * height * width))
            camera.publish(image)

        small = node.create_timer(0.1, lambda: show(48, 64))
        assert line.wait(lambda: sensed, PATIENCE)
        node.destroy_timer(small)
        line.wait(lambda: False, 0.5)
        with frozen(run.node("robot_0")):
            sensed.clear()
            show(480, 640)
        assert "net.core.rmem_max" in run.output or line.wait(lambda: sensed, 30)


@pytest.mark.parametrize(("limit", "named"), [(212992, True), (4194304, False)])
def test_a_low_limit_on_socket_buffers_is_named(tmp_path, monkeypatch, capsys, limit, named):
    (file := tmp_path / "rmem_max").write_text(f"{limit}\n")
    monkeypatch.setattr(transport, "KERNEL_LIMIT", file)
    transport.warn_of_small_buffers("/image_raw")
    assert ("sysctl -w net.core.rmem_max=4194304" in capsys.readouterr().err) is named


def test_a_node_on_localhost_has_no_shared_memory_and_no_multicast(mux):
    pid = mux[0].node("mux")
    assert "/dev/shm/fast" not in Path(f"/proc/{pid}/maps").read_text()
    multicast_port = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
    assert f":{multicast_port:04X} " not in Path(f"/proc/{pid}/net/udp").read_text()


def test_robots_on_one_computer_and_the_rest_on_another(tmp_path):
    """The script runs in a network that has only its own loopback and one veth pair."""
    probe = "unshare --map-root-user --net --mount ip link set lo up"
    if not os.environ.get("CI") and subprocess.run(probe, shell=True, check=False).returncode:
        pytest.skip("needs `ip`, and leave to make namespaces")
    script = Path(__file__).with_name("two_computers.py")
    inside = ["unshare", "--map-root-user", "--net", "--mount", sys.executable, "-m", "pytest"]
    assert "3 passed" in finished(Launched(*inside, script, f"--basetemp={tmp_path / 'inside'}"))
