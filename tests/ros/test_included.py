"""Our launch files inside other people's, with the real `ros2 launch`."""

import os
import re
import shutil
import signal
from contextlib import contextmanager

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool, Float64, Float64MultiArray

from hbrl.core.places import share_folder
from hbrl.ros.transport.context import own_context
from hbrl.ros.transport.isolation import isolated
from hbrl.runs.resolving import read_settings
from hbrl.runs.yaml_file import to_text
from lab import EXAMPLE
from launches import Launched, finished, read_bag, results, wait_for
from muxes import sources

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs `launch`")

OURS = share_folder() / "launch"
PYTHON = f"""
from launch import LaunchDescription
from launch.actions import *
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace, SetParameter, SetRemap

def ours(name, **arguments):
    file = f"{OURS}/{{name}}.launch.py"
    return IncludeLaunchDescription(file, launch_arguments=arguments.items())

def generate_launch_description():
    return LaunchDescription([ACTIONS])
"""
SAFETY = {"max_speed": "0.11", "max_tilt": "12", "emergency_stop": "/lab/halt"}


@pytest.fixture
def shell(monkeypatch):
    """Give the test, and all that it starts, a ROS domain of their own."""
    environment = isolated(os.environ, None, "localhost")
    for name in os.environ.keys() - environment.keys():
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)


def launch(file, text, *arguments):
    file.write_text(PYTHON.replace("ACTIONS", text) if file.suffix == ".py" else text)
    return Launched("ros2", "launch", file, *arguments)


def including(form, arguments):
    """Write a launch file that includes lifting.launch.py."""
    file = f"{OURS}/lifting.launch.py"
    if form == "py":
        return f"ours('lifting', **{arguments!r})"
    if form == "xml":
        lines = "".join(f'<arg name="{x}" value="{y}"/>' for x, y in arguments.items())
        return f'<launch><include file="{file}">{lines}</include></launch>'
    listed = [{"name": name, "value": value} for name, value in arguments.items()]
    return to_text({"launch": [{"include": {"file": file, "arg": listed}}]})


@pytest.mark.parametrize("form", ["py", "xml", "yaml"])
def test_safety_arguments_are_applied(form, tmp_path, shell):
    arguments = {"backend": "hardware", "config": str(EXAMPLE), "out": f"{tmp_path}/run"}
    text = including(form, arguments | SAFETY | {"nodes": "recorder"})
    with launch(tmp_path / f"lab.launch.{form}", text) as run:
        run.wait_for(lambda: "Starting recorder" in run.output)
        settings = read_settings(tmp_path / "run/settings.yaml")
    assert settings.constants["max_speed"] == 0.11
    assert (settings.wiring().max_tilt, settings.wiring().emergency_stop) == (12, "/lab/halt")


def test_a_misspelt_argument_of_the_include_is_refused(tmp_path):
    text = f"OpaqueFunction(function=lambda _: [ours('lifting', max_sped='1', out='{tmp_path}/x')])"
    with launch(tmp_path / "lab.launch.py", text, "world:=moon") as run:
        assert run.wait() != 0
        assert "max_sped: unknown key" in run.output
        assert "Traceback" not in run.output


def test_twice_in_one_launch_with_nothing_leaking_out(tmp_path):
    common = "backend='twin', episodes='1', ticks='20', learn='none'"
    text = f"""
        GroupAction([
            PushRosNamespace('a'),
            SetParameter('use_sim_time', True),
            ours('lifting', out='{tmp_path}/a', {common}),
        ]),
        ours('lifting', out='{tmp_path}/b', namespace='b', {common}),
        DeclareLaunchArgument('use_sim_time', default_value='true'),
        DeclareLaunchArgument('record', default_value='true'),
        LogInfo(msg='its own default', condition=IfCondition(LaunchConfiguration('use_sim_time'))),
        LogInfo(msg='its own again', condition=IfCondition(LaunchConfiguration('record'))),
    """
    printed = finished(launch(tmp_path / "lab.launch.py", text, "goal:=3.2", "world:=moon"))
    assert "its own default" in printed
    assert "its own again" in printed
    assert "taken from the including launch file: goal:=3.2\n" in printed
    assert results(tmp_path / "a") == results(tmp_path / "b")
    for name in "ab":
        assert read_settings(tmp_path / name / "settings.yaml").constants["goal"] == 3.2
        assert len(read_bag(tmp_path / name)[f"/{name}/decisions"]) == 21


@contextmanager
def robot_node():
    """Give a node in the namespace /r1, and a function that spins it until a condition holds."""
    with own_context() as context:
        node = rclpy.create_node("base", namespace="r1", context=context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        yield node, lambda holds: wait_for(lambda: executor.spin_once(0.02) or holds())
        node.destroy_node()


def test_lifts_in_a_pushed_namespace_with_remapped_topics_have_no_false_warning(tmp_path, shell):
    text = f"""
        PushRosNamespace('r1'),
        SetRemap('emergency_stop', '/safety/stop'),
        SetRemap('imu_sensor_broadcaster/imu', 'load/tilt'),
        SetRemap('front_lift_controller/commands', 'front/commands'),
        ours('lifting', backend='hardware', config='{EXAMPLE}', out='{tmp_path}/run',
             nodes='robot_0,supervisor,recorder', sensor_timeout='10'),
    """
    with launch(tmp_path / "lab.launch.py", text) as run, robot_node() as (node, until):
        commands, reports = [], []
        node.create_subscription(Float64MultiArray, "front/commands", commands.append, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 10)
        stop = node.create_publisher(Bool, "/safety/stop", 10)
        imu = node.create_publisher(Imu, "load/tilt", 10)

        def says():
            assert run.process.poll() is None
            statuses = reports[-1].status if reports else []
            return "".join(each.message for each in statuses if each.name == "hbrl: robot_0")

        until(lambda: commands and imu.get_subscription_count() == 2)
        beat = node.create_timer(0.05, lambda: stop.publish(Bool(data=False)))
        # No driver runs, so the readings are silent. Nothing else may stay wrong.
        false_warning = re.compile("is missing|second publisher|has the type|stop")
        until(lambda: "silent" in says() and not false_warning.search(says()))
        beat.cancel()
        until(lambda: stop.publish(Bool(data=True)) or says() == "tripped: emergency stop")
        assert {each.hardware_id for each in reports[-1].status} == {"/r1"}
        assert not node.count_publishers("/r1/front_lift_controller/commands")
        run.signal_all(signal.SIGINT)
        run.wait()
        assert "Traceback" not in run.output
    assert "/r1/front/commands" in read_bag(tmp_path / "run")


def test_a_users_mux_launch_file_with_a_namespace_remappings_and_simulated_time(tmp_path, shell):
    parameters = {"topics": sources(nav=(5, 10), roam=(5, 20))}
    (config := tmp_path / "mux.yaml").write_text(to_text({"/**": {"ros__parameters": parameters}}))
    text = f"""
        PushRosNamespace(LaunchConfiguration('robot')),
        SetParameter('use_sim_time', True),
        SetRemap('cmd_vel_out', 'base/cmd_vel'),
        SetRemap('nav_in', 'nav2/cmd_vel'),
        SetRemap('odom', 'base/odom'),
        ours('mux', config='{config}', reorder='nav,roam', out='{tmp_path}/run'),
    """
    with (
        launch(tmp_path / "mux.launch.py", text, "robot:=r1") as run,
        robot_node() as (node, until),
    ):
        commands, earned, reports, time = [], [], [], Clock()
        node.create_subscription(TwistStamped, "base/cmd_vel", commands.append, 10)
        node.create_subscription(Float64, "mux/earned", earned.append, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 10)
        clock = node.create_publisher(Clock, "/clock", 10)
        odometry = node.create_publisher(Odometry, "base/odom", 10)
        navigation = node.create_publisher(TwistStamped, "nav2/cmd_vel", 10)
        node.create_publisher(TwistStamped, "roam_in", 10)

        def drive():
            time.clock.sec, time.clock.nanosec = divmod(
                time.clock.sec * 10**9 + time.clock.nanosec + 10**7, 10**9
            )
            clock.publish(time)
            place, command = Odometry(), TwistStamped()
            place.header.stamp, command.twist.linear.x = time.clock, 1.0
            odometry.publish(place)
            navigation.publish(command)

        def all_is_well():
            assert run.process.poll() is None
            return reports and all(each.level == each.OK for each in reports[-1].status)

        node.create_timer(0.02, drive)
        until(lambda: all_is_well() and earned and any(x.twist.linear.x for x in commands))
        assert {each.hardware_id for each in reports[-1].status} == {"/r1"}
        assert {space for _, space in node.get_node_names_and_namespaces()} == {"/r1"}
        until(lambda: (tmp_path / "run/bag/bag_0.mcap").stat().st_size > 20_000)
        run.signal_all(signal.SIGINT)
        until(lambda: run.process.poll() is not None and not commands[-1].twist.linear.x)
        assert commands[-1].header.stamp.sec <= time.clock.sec
        assert "Traceback" not in run.output
    recorded = read_bag(tmp_path / "run").keys()
    assert {"/r1/base/cmd_vel", "/r1/nav2/cmd_vel", "/r1/hbrl/settings"} <= recorded
