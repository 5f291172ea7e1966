"""Open RViz beside a run. `ros2 launch` reads this, so it needs only the standard library."""

import shutil
from collections.abc import Mapping

from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.ros.transport.isolation import REACHING_OUT

NETWORK = ("ROS_DOMAIN_ID", "ROS_AUTOMATIC_DISCOVERY_RANGE")


def rviz_command(plan: LaunchPlan, shell: Mapping[str, str]) -> list[str]:
    """Return what starts the shell's RViz with the shipped configuration, but for its namespace."""
    if not (program := shutil.which("rviz2", path=shell.get("PATH"))):
        raise InputError("rviz: rviz2 is not on the PATH; install it, and source its ROS 2")
    return [program, "-d", str(share_folder() / "config/hbrl.rviz"), "-f", plan.rviz_frame]


def rviz_environment(shell: Mapping[str, str], nodes: Mapping[str, str]) -> dict[str, str]:
    """Put the shell's RViz on the network of the nodes, which may run on another ROS."""
    dropped = {name for name in REACHING_OUT if shell.get(name) != nodes.get(name)}
    kept = {name: value for name, value in shell.items() if name not in dropped}
    return kept | {name: nodes[name] for name in NETWORK if name in nodes}
