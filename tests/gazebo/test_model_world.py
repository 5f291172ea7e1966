"""Users' own models in lock-step: joints, plugins and sensors, in SDF, URDF and xacro."""

import json
import math
import re
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest
import xacro

import hbrl
from bags import messages_in
from commands import afresh, succeeds
from hbrl.bags.messages import blank_message
from hbrl.gazebo import bridge
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.model_world import ModelWorld
from task_files import HEAD

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

WHEEL = """
  <xacro:macro name="wheel" params="name y">
    <link name="${name}">
      <pose>0 ${y} 0.1 -1.5707963 0 0</pose>
      <inertial><mass>1</mass><inertia><ixx>0.004</ixx><iyy>0.004</iyy><izz>0.004</izz></inertia></inertial>
      <collision name="c"><geometry><sphere><radius>0.1</radius></sphere></geometry></collision>
    </link>
    <joint name="${name}_joint" type="revolute">
      <parent>body</parent><child>${name}</child><axis><xyz>0 0 1</xyz></axis>
    </joint>
  </xacro:macro>
"""
CART = """<sdf version="1.9" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="wheel.xacro"/>
  <model name="cart">
    <link name="body">
      <pose>0 0 0.1 0 0 0</pose>
      <inertial><pose>-0.05 0 0 0 0 0</pose><mass>4</mass>
        <inertia><ixx>0.1</ixx><iyy>0.1</iyy><izz>0.1</izz></inertia></inertial>
      <collision name="caster"><pose>-0.25 0 -0.05 0 0 0</pose>
        <geometry><sphere><radius>0.05</radius></sphere></geometry>
        <surface><friction><ode><mu>0</mu><mu2>0</mu2></ode></friction></surface></collision>
      <visual name="shell"><geometry><mesh><uri>package://gone/shell.dae</uri></mesh></geometry></visual>
      <sensor name="lidar" type="gpu_lidar">
        <topic>front/lidar</topic><update_rate>5</update_rate>
        <lidar><scan><horizontal><samples>5</samples><min_angle>-0.2</min_angle><max_angle>0.2</max_angle></horizontal></scan>
          <range><min>0.1</min><max>10</max></range></lidar>
      </sensor>
      <sensor name="imu" type="imu"><topic>imu</topic><update_rate>100</update_rate></sensor>
    </link>
    <xacro:wheel name="left" y="0.2"/>
    <xacro:wheel name="right" y="-0.2"/>
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left_joint</left_joint><right_joint>right_joint</right_joint>
      <wheel_separation>0.4</wheel_separation><wheel_radius>0.1</wheel_radius>
    </plugin>
  </model>
</sdf>"""
BOX = "<geometry><box><size>{}</size></box></geometry>"
ROOM = f"""<sdf version="1.9"><world name="room">
  <physics name="p" type="dart"><max_step_size>0.007</max_step_size></physics>
  <model name="room"><static>true</static><link name="room">
    <collision name="floor"><pose>0 0 -0.5 0 0 0</pose>{BOX.format("20 20 1")}</collision>
    <visual name="wall"><pose>3.5 0 0.5 0 0 0</pose>{BOX.format("1 20 1")}</visual>
  </link></model>
</world></sdf>"""
READINGS = {"scan": "sensor_msgs/LaserScan", "odom": "nav_msgs/Odometry", "imu": "sensor_msgs/Imu"}


@pytest.fixture
def cart():
    Path("wheel.xacro").write_text(f'<x xmlns:xacro="http://www.ros.org/wiki/xacro">{WHEEL}</x>')
    Path("cart.sdf.xacro").write_text(CART)
    Path("room.sdf").write_text(ROOM)
    return hbrl.Robot(
        readings=READINGS,
        sense=print,
        command=hbrl.TwistCommand("cmd_vel", 1.0),
        model="cart.sdf.xacro",
        world="room.sdf",
        place=lambda state, _c: {"robot": state},
    )


def opened(robot):
    return closing(ModelWorld(robot, hbrl.load_task("rings"), gui=False))


def test_a_base_with_a_lidar_drives_senses_and_starts_again(cart, capfd):
    readings = cart.blank_readings()
    readings.update({name: blank_message(kind) for name, kind in READINGS.items()})

    def episode(start, twist):
        world.reset((start, None))
        for _ in range(10):
            world.step([twist])
        world.read(readings)
        place, turn = readings["odom"].pose.pose.position, readings["imu"].angular_velocity.z
        return [place.x, place.y, readings["scan"].ranges[2], turn]

    with opened(cart) as world:
        first = episode((1.0, 0.5, 0.0), (0.5, 0.0))
        assert first == pytest.approx([1.5, 0.5, 1.5, 0.0], abs=0.03)
        turned = episode((-1.0, 0.0, -1.0), (0.0, 1.0))
        assert turned == pytest.approx([-1.0, 0.0, 4.0, 1.0], abs=0.1)
        assert episode((1.0, 0.5, 0.0), (0.5, 0.0)) == pytest.approx(first, abs=0.01)
        assert episode((0.0, 0.0, math.pi / 2), (0.5, 0.0))[:2] == pytest.approx([0, 0.5], abs=0.03)
    assert "a visual is left out: no package://gone/shell.dae" in capfd.readouterr().err


TRUE_ODOMETRY = (
    '<plugin filename="gz-sim-odometry-publisher-system"'
    ' name="gz::sim::systems::OdometryPublisher"/>'
)


@pytest.mark.parametrize(
    ("command", "ahead", "place"),
    [
        (hbrl.TwistCommand("cmd_vel", 1.0), [0.5, 0.0], None),
        (
            hbrl.TwistCommand("cmd_vel", 1.0),
            [0.5, 0.0],
            lambda *_: {"robot": np.array([1.0, 0, 0])},
        ),
        (
            hbrl.JointVelocityCommand(
                "x", [hbrl.Joint(f"{x}_joint", 9) for x in ("left", "right")]
            ),
            [5.0, 5.0],
            None,
        ),
    ],
)
def test_a_base_that_its_world_includes_goes_back_to_its_start(cart, command, ahead, place):
    """Its files name each other by `model://`, and two plugins publish on one odometry topic."""
    Path("models/base").mkdir(parents=True)
    text = xacro.process_file("cart.sdf.xacro").toxml().replace('"gpu_lidar"', '"custom"')
    if command.joints:
        text = re.sub("<plugin.*</plugin>", "", text, flags=re.DOTALL)
    Path("models/base/inner.sdf").write_text(text)
    Path("models/base/model.sdf").write_text(
        '<sdf version="1.9"><model name="cart"><pose>1 0 0 0 0 0</pose><include merge="true">'
        f"<uri>model://base/inner.sdf</uri></include>{TRUE_ODOMETRY}</model></sdf>"
    )
    include = "<include><uri>model://base</uri></include></world>"
    Path("room.sdf").write_text(ROOM.replace("</world>", include))
    odometry = {"odom": READINGS["odom"]}
    robot = replace(cart, model=None, readings=odometry, command=command, place=place)
    readings, places = robot.blank_readings(), []
    readings["odom"] = blank_message(READINGS["odom"])
    with opened(robot) as world:
        for _ in range(2):
            world.reset((None, None))
            for _ in range(10):
                world.step([ahead])
            world.read(readings)
            places.append(readings["odom"].pose.pose.position.x)
    assert places == pytest.approx([1.5, 1.5], abs=0.05)


@pytest.mark.parametrize("last", [167, 200, 234])
def test_a_sensor_whose_gaps_differ_gives_the_last_reading_that_is_due(last):
    """At 30 Hz, readings come 33 or 34 ms apart. Each is handed over only once it is waited for."""
    times = [math.ceil(100 * count / 3) for count in range(10)]
    sensor, coming = bridge.Sensor("x", "std_msgs/Float64", None), []
    sensor.source = "/x"

    def reading(milliseconds):
        message = bindings().message("Double")(data=milliseconds)
        message.header.stamp.nsec = milliseconds * 10**6
        return message

    class Late(SimpleQueue):
        def get(self, timeout):
            if self.empty() and coming:
                self.put(reading(coming.pop(0)))
            return super().get(timeout=0)

    sensor._queue = Late()
    for each in (x for x in times if x <= last):
        sensor._queue.put(reading(each))
    assert sensor.connect(None)
    for now in range(last, 301):
        coming += [now] * (now in times and now > last)
        sensor.wait(now * 10**6)
        assert sensor.latest.data == max(x for x in times if x <= now)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "nowhere.urdf"}, "model: nowhere.urdf: No such file"),
        ({"world": "cart.sdf.xacro"}, "has no <world>"),
        ({"model": "room.sdf"}, "has no <model> or <robot>"),
        ({"readings": {"x": "sensor_msgs/Joy"}}, "unknown type 'sensor_msgs/msg/Joy'"),
        ({"gazebo_topics": {"cmd_vel": "/go"}}, "no plugin of the model listens on /go"),
        (
            {"command": hbrl.JointVelocityCommand("x", [hbrl.Joint("lft", 1.0)])},
            "unknown joint 'lft'; choose from left_joint, right_joint",
        ),
    ],
)
def test_what_does_not_fit_is_named(cart, changes, message):
    Path("cart.sdf.xacro").write_text(CART.replace('type="gpu_lidar"', 'type="custom"'))
    with pytest.raises(hbrl.InputError, match=message), opened(replace(cart, **changes)):
        pass


def test_the_head_learns_in_gazebo_what_holds_in_the_twin_and_its_run_keeps_its_model():
    shutil.copytree(HEAD.parent, "mine")
    ended = afresh("up", "mine/pan_tilt.py", "episodes:=40", "out:=run")
    assert ended.returncode == 0, ended.stderr
    assert json.loads(Path("run/summary.json").read_text())["verdict"] == "better"
    assert "/hbrl/recorded/ball" in {topic for topic, *_ in messages_in(Path("run/bag"))}
    shutil.rmtree("mine")
    twin, gazebo = (
        json.loads(
            succeeds("evaluate", "run", "--backend", x, "--episodes", 3, "--json", "--out", x)
        )
        for x in ("twin", "gazebo")
    )
    assert gazebo["per_episode"]["reward"] == pytest.approx(twin["per_episode"]["reward"], rel=0.03)
    assert "performance" not in gazebo
    assert "gives all" in succeeds("replay", "gazebo", "--task", HEAD)
