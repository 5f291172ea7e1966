"""The arguments of a launch. `ros2 launch` reads this, so it needs only the standard library."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hbrl.registry import part_of


class Scope(NamedTuple):
    """What an including launch file has set around ours, apart from the arguments that it passes.

    Attributes:
        configurations: Its launch configurations and global parameters, as text. Those that name
            a setting apply to the run, and the rest are that file's own business.
        namespace: The namespace that it has pushed, or nothing.
        parameter_files: Those that it gives to every node.
    """

    configurations: Mapping[str, str]
    namespace: str = ""
    parameter_files: Sequence[str] = ()


NO_SCOPE = Scope({})

ARGUMENTS = {
    "backend": "gazebo (default, if the robot has a model), twin or hardware",
    "learn": (
        "what to learn, from structure, behaviors and constants, or none;"
        " by default structure,constants, and none on hardware. With grown skills: adult or child"
    ),
    "learner": "bayesian (default), a search of structures such as race, or a .py file",
    "from_scratch": "false (default) or true: learn from nothing, and not from a given design",
    "policy": "a policy file to start from",
    "careful": "true (default on hardware) or false: keep trials near the best, and cut bad ones",
    "candidate": "a policy file to compare with `policy`, in turns, until one is surely better",
    "config": "a settings file",
    "params_file": "ROS parameter files, as a.yaml,b.yaml, whose values override config",
    "task": "a task's .py file, or a built-in task",
    "episodes": "how many episodes to run",
    "seed": "the seed of all randomness",
    "out": "the run's folder; by default a new one under runs/",
    "namespace": "a prefix for every node and topic",
    "record": "true (default) or false: whether to write a bag",
    "gui": "false (default) or true: show Gazebo's window, and keep to real time",
    "rviz": "false (default) or true: open RViz, with the robots and their map",
    "model": "an SDF, URDF or xacro file for Gazebo, in place of the robot's own",
    "world": "a world for Gazebo, in place of the robot's own",
    "nodes": "the nodes to start here, such as robot_0,arbiter; by default all",
    "use_composition": (
        "true (default in a simulation): the nodes share a process; false: each has its own"
    ),
    "shadow": "false (default) or true: on hardware, decide and record but command nothing",
    "use_sim_time": "false (default) or true: on hardware, follow /clock",
    "domain": "the ROS domain; by default the shell's on hardware, and else an unused one",
    "discovery": "localhost or subnet; by default the shell's on hardware, and else localhost",
}

ANY_ROBOT = "robot"
"""The launch of whichever task its arguments name."""


def own_arguments(launch: str) -> Mapping[str, str | None]:
    """Return where a launch's arguments differ. None marks one that it does not take."""
    return part_of(launch, "arguments") or {}


def arguments_of(launch: str) -> dict[str, str]:
    """Return what each argument of one launch means."""
    meanings = {**ARGUMENTS, **own_arguments(launch)}
    return {name: meaning for name, meaning in meanings.items() if meaning}
