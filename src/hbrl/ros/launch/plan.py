"""What a front door needs to start a run's processes.

`ros2 launch` reads this, so it needs only the standard library.
"""

import os
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hbrl.ros.transport.isolation import connected, isolated
from hbrl.runs.unused import discard_if_unused

HALT_WITHIN = 60.0
"""Seconds that a process has to start, and to send zero in place of a killed node."""
SIMULATION = "simulation"
"""The one process that `ros2 launch` starts for a simulation. It runs the nodes, or forks them."""


class LaunchPlan(NamedTuple):
    """A run that has been checked, and has its folder."""

    folder: str
    nodes: list[str]
    namespace: str
    domain: int | None
    discovery: str | None
    simulated: bool
    last: str
    """The node that ends when the run is over."""
    expendable: list[str]
    """The nodes whose death does not end the run."""
    commanders: list[str]
    """The nodes that command a real controller."""
    composed: bool
    """Whether the nodes share a process."""
    findings: dict[str, str]
    """Variables that spare a new Python the opening of the task's own simulator."""
    rviz_frame: str = ""
    """The fixed frame of the RViz that is to open, if one is."""

    @property
    def processes(self) -> list[str]:
        """What `ros2 launch` starts: the whole of a simulation, or each node of real robots."""
        return [SIMULATION] if self.simulated else self.nodes

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """Claim the run's ROS domain, and return the environment for its nodes."""
        if self.simulated:
            return isolated(base, self.domain, self.discovery or "localhost")
        return connected(base, self.domain, self.discovery)

    def arguments(self, node: str) -> list[str]:
        """Return what follows `python` to start a node or `SIMULATION` as a child of this process.

        `-P` keeps a user's `random.py` in the working folder from hiding the real one.
        """
        which = ["--separate"] * (not self.composed) if node == SIMULATION else [node]
        return ["-Pm", "hbrl.ros", self.folder, *which, "--parent", str(os.getpid())]

    def greeting(self, environment: Mapping[str, str]) -> str:
        """Tell the user what starts, and how to listen to it."""
        reach = environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "subnet").lower()
        return (
            f"Starting {', '.join(self.nodes)}"
            f" in ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']} ({reach})"
        )

    def outlives(self, node: str, ended: Collection[str]) -> bool:
        """Whether the run goes on without a node, now that these have ended."""
        return node in self.expendable and len(ended) < len(self.nodes)

    def awaited(self, node: str, status: int) -> str | None:
        """Return the node that may take any time to stop, now that this one has ended.

        The recorder scores a run that is over, and may have to compile for that.
        """
        return "recorder" if node == self.last and status == 0 else None

    def failure(self, node: str, status: int) -> str | None:
        """Word the end of the first node to end, unless that is how a run finishes."""
        if node in (self.last, SIMULATION) and status == 0:
            return None
        return f"{_end(node, status)}, so the run has stopped"

    def loss(self, node: str, status: int) -> str:
        """Word the end of a node that the run outlives."""
        return f"{_end(node, status)}; control goes on without it"

    def halt(
        self, node: str, status: int, command: Sequence[str], environment: Mapping[str, str]
    ) -> str | None:
        """Send zero in place of a node that was killed, since no other node may have survived.

        Args:
            node: A node that has ended.
            status: Its exit status. Unless a signal killed it, it has sent zero itself.
            command: What started it, with its remappings.
            environment: What it was started in.

        Returns:
            What to tell the user, if there was anything to do.
        """
        if node not in self.commanders or status >= 0:
            return None
        place = command.index("--parent")
        halting = [*command[:place], "--halt", *command[place:]]
        try:
            # In a session of its own, Ctrl-C does not reach it.
            subprocess.run(
                halting, env=environment, timeout=HALT_WITHIN, check=True, start_new_session=True
            )
        except (OSError, subprocess.SubprocessError):
            return f"the controller of {node} cannot be reached, so THE ROBOT MAY BE MOVING"
        return f"the controller of {node} was sent zero"

    def discard_if_unused(self) -> None:
        """Give the folder back if the run never began, so that its name can be used again."""
        discard_if_unused(Path(self.folder))


def _end(node: str, status: int) -> str:
    how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return f"the {node} {how}" if node == SIMULATION else f"the node {node} {how}"
