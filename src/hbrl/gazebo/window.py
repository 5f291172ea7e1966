"""Gazebo's window, in a process of its own, looking at a server in this one."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from select import select
from tempfile import mkdtemp

from hbrl.core.errors import HbrlError, InputError, MissingError
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description
from hbrl.gazebo.server import Server

PATIENCE = 90.0
"""How long the window may take to open, in seconds."""

# The kernel closes the keeper's input when this process ends, even by kill -9. The keeper then
# ends the window and removes its folder. Only the window holds the keeper's output open, so the
# end of that output says that the window has ended.
KEEPER = """
setsid gz sim -g </dev/null 3>&1 >/dev/null 2>"$1/errors" &
exec >/dev/null 2>&1
read -r _
read -r _ _ _ parent _ </proc/$!/stat
[ "$parent" = $$ ] && kill -KILL -$! $!  # a closed window's id may be another's by now
wait
rm -rf "$1"
"""


def prepare_for_window(description: Description) -> None:
    """Check that a window can open, and have the world broadcast what it shows."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError(
            "gui: neither DISPLAY nor WAYLAND_DISPLAY is set; run on a desktop or with gui:=false"
        )
    if not shutil.which("gz"):
        raise MissingError("gui: the gz command is not on PATH; install gz-tools or use gui:=false")
    if not any("SceneBroadcaster" in x.get("name", "") for x in description.world.iter("plugin")):
        description.add_system("SceneBroadcaster")


class Window:
    """`gz sim -g`. It only watches, so a run goes on unchanged if the user closes it."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._folder = Path(mkdtemp(prefix="hbrl-"))
        environment = {
            "XAUTHORITY": str(Path.home() / ".Xauthority"),
            "XDG_RUNTIME_DIR": str(self._folder),
            # Ogre draws through X, also on Wayland.
            "QT_QPA_PLATFORM": "xcb",
            **os.environ,
            **server.environment,
            # Gazebo writes a new log folder under HOME at each start.
            "HOME": str(self._folder),
            # Gazebo embeds Python, which ROS 2's wheels would make start the process again.
            "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1",
        }
        self._keeper = subprocess.Popen(
            ["sh", "-c", KEEPER, "hbrl-window", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )

    def wait_until_open(self) -> None:
        """Step the world until the window draws it; a server answers only while it steps."""
        transport = bindings().transport
        options = transport.NodeOptions()
        options.partition = self._server.environment["GZ_PARTITION"]
        node = transport.Node(options)
        assert self._keeper.stdout is not None
        deadline = time.monotonic() + PATIENCE
        while "/gui/camera/pose" not in node.topic_list():
            self._server.advance(1)
            ended, _, _ = select([self._keeper.stdout], [], [], 0.05)
            if ended or time.monotonic() > deadline:
                errors = (self._folder / "errors").read_text(errors="replace").strip()
                reason = errors.partition("\n")[0] or "it gave no reason"
                raise HbrlError(f"gui: Gazebo's window did not open: {reason}")

    def close(self) -> None:
        """End the window's process and wait for it."""
        with self._keeper:
            pass
