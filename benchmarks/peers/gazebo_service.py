"""The lifting world in `gz sim -s`, stepped through its world-control service.

Speeds go to JointController's topics. Heights come from JointStatePublisher and the load's
orientation from PosePublisher, and each step waits for all four with its own stamp.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import fromstring

from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description, put

Boolean, Double, Model, Pose, WorldControl = map(
    bindings().message, ("Boolean", "Double", "Model", "Pose", "WorldControl")
)
Node, NodeOptions = bindings().transport.Node, bindings().transport.NodeOptions
SPEEDS = (0.3, 0.4, 0.5)
DT = 0.005
LIFTS = ("lift_0", "lift_1", "lift_2")
PLUGINS = {
    "model://lift": (
        """<plugin filename="gz-sim-joint-controller-system"
                   name="gz::sim::systems::JointController">
             <joint_name>lift</joint_name>
           </plugin>""",
        """<plugin filename="gz-sim-joint-state-publisher-system"
                   name="gz::sim::systems::JointStatePublisher">
             <joint_name>lift</joint_name>
           </plugin>""",
    ),
    "model://load": (
        """<plugin filename="gz-sim-pose-publisher-system" name="gz::sim::systems::PosePublisher">
             <publish_link_pose>false</publish_link_pose>
             <publish_model_pose>true</publish_model_pose>
             <publish_nested_model_pose>true</publish_nested_model_pose>
           </plugin>""",
    ),
}


def write_world(folder, real_time_factor):
    description = Description.shipped("lifting")
    description.remove_visuals()
    for include in description.world.iterfind("world/include"):
        include.extend(map(fromstring, PLUGINS[include.findtext("uri")]))
    put(description.world, "world/physics/real_time_factor", real_time_factor)
    return description.write(folder)


def listen():
    """Print a line for each step: its number, three heights, then the orientation.

    This needs a process of its own: a request holds the GIL, so it times out in a process that
    also subscribes.
    """
    latest, printed = {}, 0

    def note(name, message):
        nonlocal printed
        stamp = round((message.header.stamp.sec + message.header.stamp.nsec / 1e9) / DT)
        latest[name] = (stamp, message)
        if stamp > printed and [seen for seen, _ in latest.values()] == [stamp] * 4:
            printed, turn = stamp, latest["load"][1].orientation
            heights = [latest[lift][1].joint[0].axis1.position for lift in LIFTS]
            print(stamp, *heights, turn.x, turn.y, turn.z, turn.w, flush=True)

    node = Node()
    for lift in LIFTS:
        node.subscribe(Model, f"/world/lifting/model/{lift}/joint_state", partial(note, lift))
    node.subscribe(Pose, "/model/load/pose", partial(note, "load"))
    sys.stdin.read()
    os._exit(0)  # callbacks would race the interpreter's shutdown


def drive(node, states, ticks):
    topics = [f"/model/{lift}/joint/lift/cmd_vel" for lift in LIFTS]
    publishers = [node.advertise(topic, Double) for topic in topics]
    request = WorldControl(pause=True, multi_step=1)

    def step():
        return node.request("/world/lifting/control", request, WorldControl, Boolean, 30_000)[0]

    assert step(), "Gazebo did not start"
    time.sleep(3)  # for discovery
    assert step()
    while int(states.readline().split()[0]) < 2:
        pass
    highest = 0.0
    start = time.perf_counter()
    for tick in range(ticks):
        sign = -1 if tick // 300 % 2 else 1
        for publisher, speed in zip(publishers, SPEEDS, strict=True):
            publisher.publish(Double(data=sign * speed))
        assert step(), "a step was refused"
        state = [float(number) for number in states.readline().split()]
        assert state[0] == tick + 3, "the state is that of another step"
        highest = max(highest, state[1])
    elapsed = time.perf_counter() - start
    assert highest > 0, "the lifts did not follow their commands"
    return ticks / elapsed


def steps_per_second(ticks: int, real_time_factor: float = 50) -> float:
    """Time `ticks` steps of 5 ms.

    The real-time factor paces the server's loop, even while it is paused. Gazebo's default, 1,
    caps the steps at 200 a second, and with no pacing the server republishes its state flat out
    and starves the client. 50 was as fast as any of 0, 5, 25, 50 and 100.
    """
    os.environ.setdefault("GZ_IP", "127.0.0.1")
    options = NodeOptions()
    options.partition = f"hbrl-service-{os.getpid()}-{time.monotonic_ns()}"
    environment = {**os.environ, "GZ_PARTITION": options.partition}
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        server = subprocess.Popen(
            ["gz", "sim", "-s", write_world(Path(folder), real_time_factor)],
            env={**environment, "HOME": folder, "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1"},
        )
        stack.enter_context(server)
        stack.callback(server.kill)
        listener = subprocess.Popen(
            [sys.executable, __file__, "listen"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        stack.enter_context(listener)
        return drive(Node(options), listener.stdout, ticks)


if __name__ == "__main__":
    if sys.argv[1:] == ["listen"]:
        listen()
    else:
        print(f"{steps_per_second(600):.0f} steps/s")
