"""The arguments of a launch. `ros2 launch` reads this, so it needs only the standard library."""

from collections.abc import Mapping
from typing import NamedTuple


class Scope(NamedTuple):
    """What an including launch file has set around ours, apart from the arguments that it passes.

    Attributes:
        configurations: Its launch configurations and global parameters, as text. Those that name
            a setting apply to the run, and the rest are that file's own business.
        namespace: The namespace that it has pushed, or nothing.
    """

    configurations: Mapping[str, str]
    namespace: str = ""


NO_SCOPE = Scope({})

ARGUMENTS = {
    "backend": "gazebo (default), twin or hardware",
    "learn": (
        "what to learn, from structure, behaviors and constants, or none;"
        " by default structure,constants, and none on hardware"
    ),
    "learner": "the structure search",
    "from_scratch": "false (default) or true: learn from nothing, and not from a given design",
    "policy": "a policy file to start from",
    "config": "a settings file",
    "task": "a variant of the task, such as lifting-incremental",
    "episodes": "how many episodes to run",
    "seed": "the seed of all randomness",
    "out": "the run's folder; by default a new one under runs/",
    "namespace": "a prefix for every node and topic",
    "record": "true (default) or false: whether to write a bag",
    "gui": "false (default) or true: show Gazebo's window, and keep to real time",
    "nodes": "the nodes to start here, such as robot_0,arbiter; by default all",
    "shadow": "false (default) or true: on hardware, decide and record but command nothing",
    "use_sim_time": "false (default) or true: on hardware, follow /clock",
    "domain": "the ROS domain; by default the shell's on hardware, and else an unused one",
    "discovery": "localhost or subnet; by default the shell's on hardware, and else localhost",
}

OWN_ARGUMENTS: dict[str, dict[str, str | None]] = {
    "trails": {
        "learn": "adult (default), child, both or none",
        **dict.fromkeys(("task", "episodes", "learner", "from_scratch")),
        "cycles": "how many cycles to run, on all trails together",
        "adult": "fast (default) or paper",
        "floor": "paper (default), three-trails, or the path of your own image",
    },
    "mux": {
        **dict.fromkeys(("backend", "task", "gui", "from_scratch")),
        "config": "twist_mux files and settings files, as a.yaml,b.yaml",
        "cmd_vel_out": "the topic of the base's controller; by default cmd_vel_out",
        "use_stamped": "true (default) for TwistStamped, or false for Twist",
        "use_sim_time": "false (default) or true: follow /clock",
        "shadow": "false (default) or true: publish on mux/shadow, and command nothing",
        "reorder": "the inputs whose order is learned, as a,b,c",
        "pinned": "the robot's own inputs that keep their rank, such as collision avoidance",
        "learn": "structure (default with reorder) or none",
        "window": "the seconds for which one order is tried; by default 10",
        "windows": "how many windows to learn from and to test the result in; by default 50",
        "episodes": "in place of windows: how many to run before the launch ends",
        "learner": "markov (default), or a structure search such as race",
        "reward_topic": "a std_msgs/Float64; by default the reward node's",
        "timeout": "the seconds that the reward may be silent; by default 2",
        "odometry": "the reward node's nav_msgs/Odometry; by default odom",
        "scan": "a sensor_msgs/LaserScan, so that near obstacles cost",
        "bumper": "a std_msgs/Bool, so that bumps cost",
        "near": "the metres within which an obstacle costs; by default 0.5",
        "near_cost": "the metres that a second costs at no distance; by default 1",
        "bump_cost": "the metres that a bump costs; by default 2",
        "sensor_timeout": "the seconds that odometry or the scan may be silent; by default 1",
        "stop_timeout": "the seconds that the mux or a beating stop may be silent; by default 0.25",
        "emergency_stop": "a std_msgs/Bool that masks every input; by default emergency_stop",
        "nodes": "the nodes to start here, such as mux,supervisor; by default all",
        "domain": "the ROS domain; by default the shell's",
        "discovery": "localhost or subnet; by default the shell's",
    },
}
"""Where a launch differs. None marks an argument that it does not take."""


def arguments_of(launch: str) -> dict[str, str]:
    """Return what each argument of one launch means."""
    meanings = {**ARGUMENTS, **OWN_ARGUMENTS.get(launch, {})}
    return {name: meaning for name, meaning in meanings.items() if meaning}
