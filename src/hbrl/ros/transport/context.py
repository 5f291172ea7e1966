"""hbrl's own rclpy context, and the Fast DDS settings that it is made with.

With discovery limited to localhost, ROS gives every process a shared-memory transport, whatever
its profile says. Before such a process first sends to a tool that has joined, it checks the tool's
port, and may wait a third of a second for that: longer than a safety timeout. The UDP transport
that ROS adds also ignores the profile's socket buffers. So processes on the wall clock limit their
discovery by a profile, which does what ROS would do but has only UDP, with large buffers.
"""

import os
import re
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import rclpy
from rclpy.context import Context
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.ros.transport.isolation import JAZZY_PROFILE, PROFILE


@contextmanager
def own_context(ros_arguments: Sequence[str] = (), domain: int | None = None) -> Iterator[Context]:
    """Join a domain, or else the shell's, and leave rclpy's default context to the user's code."""
    context = Context()
    # rclpy's own handlers would shut DDS down before the last commands are out.
    signals = SignalHandlerOptions.NO
    # The nodes log only to stderr, and rcl's log file would keep them from starting on a full disk.
    arguments = ["--ros-args", "--disable-external-lib-logs", "--", *ros_arguments]
    try:
        rclpy.init(
            args=arguments, context=context, domain_id=domain, signal_handler_options=signals
        )
    except RuntimeError as error:
        if not (rule := re.search(r"Couldn't parse [^:]+: '.*?'", str(error))):
            raise
        raise InputError(f"--ros-args: {rule[0]}") from None
    try:
        yield context
    finally:
        context.shutdown()


RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
RECEIVE_BUFFER = 4 * 2**20
"""The bytes that config/fastdds.xml asks for each socket: four colour frames of 640×480."""
KERNEL_LIMIT = Path("/proc/sys/net/core/rmem_max")

_PEER = "<locator><udpv4><address>{}</address></udpv4></locator>"
_LOCALHOST_PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>{buffer}</receiveBufferSize>
      <non_blocking_send>true</non_blocking_send>
      <maxInitialPeersRange>32</maxInitialPeersRange>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="hbrl" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>udp</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList>
        <initialPeersList>{peers}</initialPeersList>
      </builtin>
    </rtps>
  </participant>{writers}
</profiles>
"""
_QUIET_WRITERS = """
  <data_writer profile_name="hbrl_writer" is_default_profile="true">
    <qos>
      <disable_heartbeat_piggyback>true</disable_heartbeat_piggyback>
      <data_sharing><kind>OFF</kind></data_sharing>
    </qos>
    <times>
      <{0}><sec>0</sec><nanosec>250000000</nanosec></{0}>
      <{1}><sec>0</sec><nanosec>100000000</nanosec></{1}>
    </times>
  </data_writer>"""
"""By default, a writer whose history is full asks for an acknowledgement with every message, and
wakes a thread to note that the message may be sent again. Within one computer next to nothing is
lost, so in lock-step it does both only a few times a second."""
_TIMES = {
    JAZZY_PROFILE: ("heartbeatPeriod", "nackSupressionDuration"),
    PROFILE: ("heartbeat_period", "nack_supression_duration"),
}
"""How Fast DDS 2 and 3 spell those two periods."""


@contextmanager
def udp_only(*, lock_step: bool = False) -> Iterator[None]:
    """Set the environment in which this process makes its nodes. A user's own profile is kept."""
    own, environment = str(share_folder() / "config/fastdds.xml"), os.environ
    variable = next((x for x in (PROFILE, JAZZY_PROFILE) if environment.get(x) == own), None)
    if (
        variable is None
        or environment.get(RANGE) != "LOCALHOST"
        or environment.get("ROS_DISCOVERY_SERVER")
        or "fastrtps" not in get_rmw_implementation_identifier()
    ):
        yield
        return
    hosts = ["127.0.0.1", *filter(None, environment.get("ROS_STATIC_PEERS", "").split(";"))]
    peers = "".join(_PEER.format(_address(host)) for host in hosts)
    # In memory, since some runs must start on a full disk.
    with NamedTemporaryFile("w", encoding="utf-8", prefix="hbrl-", dir="/dev/shm") as profile:
        writers = _QUIET_WRITERS.format(*_TIMES[variable]) * lock_step
        profile.write(
            _LOCALHOST_PROFILE.format(buffer=RECEIVE_BUFFER, peers=peers, writers=writers)
        )
        profile.flush()
        environment.update({variable: profile.name, RANGE: "SYSTEM_DEFAULT"})
        try:
            yield
        finally:
            environment.update({variable: own, RANGE: "LOCALHOST"})


def warn_of_small_buffers(topic: str) -> None:
    """Name the kernel's limit, if it is too low for the images on a topic."""
    if (limit := int(KERNEL_LIMIT.read_text(encoding="utf-8"))) < RECEIVE_BUFFER:
        print(
            f"hbrl: frames on {topic} may be lost, since this computer limits a socket's buffer to"
            f" {limit} bytes; raise it with `sudo sysctl -w net.core.rmem_max={RECEIVE_BUFFER}`",
            file=sys.stderr,
        )


def _address(host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except OSError:
        raise InputError(f"ROS_STATIC_PEERS: no address is known for {host!r}") from None
