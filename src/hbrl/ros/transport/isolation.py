"""Keep a simulation's topics from other runs and from real robots.

`ros2 launch` reads this, so it needs only the standard library.
"""

import fcntl
import os
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path

from hbrl.core.errors import HbrlError
from hbrl.core.places import share_folder

DOMAINS = range(101, 29, -1)
"""From the top of the range that is safe on Linux, since people number robots from the bottom."""
JAZZY_PROFILE, PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
"""Where Fast DDS looks for its settings. Releases after Jazzy warn if the first is set."""
REACHING_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "CYCLONEDDS_URI",
    JAZZY_PROFILE,
    PROFILE,
)
"""Variables that would override the range of discovery."""


def isolated(environment: Mapping[str, str], domain: int | None, discovery: str) -> dict[str, str]:
    """Return the environment for a simulation's nodes.

    The shell's own ROS variables do not count as a wish to join its network: they are there for
    the lab's robots, and sourcing ROS sets some of them.
    """
    if domain is None:
        domain = _claim_domain(environment.get("ROS_DOMAIN_ID"))
    dropped = REACHING_OUT if discovery == "localhost" else ()
    kept = {name: value for name, value in environment.items() if name not in dropped}
    return without_shared_memory(kept) | {
        "ROS_DOMAIN_ID": str(domain),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": discovery.upper(),
    }


def connected(
    environment: Mapping[str, str], domain: int | None, discovery: str | None
) -> dict[str, str]:
    """Return the environment for real robots' nodes: the shell's domain and network, unless told.

    Fast DDS is kept from all that can hold up a command: shared memory, and sockets that wait for
    a link that is down.
    """
    chosen = {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4?non_blocking=true", **environment}
    if environment.get("ROS_DISCOVERY_SERVER"):
        # A server tells a plain client of no other publisher of a topic that it only publishes.
        chosen["ROS_SUPER_CLIENT"] = "true"
    if domain is None:
        domain = int(environment.get("ROS_DOMAIN_ID") or 0)
    if discovery is None:
        return without_shared_memory(chosen) | {"ROS_DOMAIN_ID": str(domain)}
    return isolated(chosen, domain, discovery)


def without_shared_memory(environment: dict[str, str]) -> dict[str, str]:
    """Add hbrl's Fast DDS profile, which says why, unless the user has one."""
    if environment.get(JAZZY_PROFILE) or environment.get(PROFILE):
        return environment
    name = JAZZY_PROFILE if environment.get("ROS_DISTRO") == "jazzy" else PROFILE
    return environment | {name: str(share_folder() / "config/fastdds.xml")}


def _claim_domain(shell_domain: str | None) -> int:
    """Take a domain that nothing on this machine uses, for as long as this process lives."""
    for domain in DOMAINS:
        if str(domain) != shell_domain and _is_quiet(domain) and _lock(domain):
            return domain
    raise HbrlError("domain: every ROS domain on this machine is in use; choose one with domain:=N")


def _is_quiet(domain: int) -> bool:
    """Try the ports that a domain's discovery and its first participants listen on."""
    first = 7400 + 250 * domain
    for port in (first, *range(first + 10, first + 74, 2)):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                return False
    return True


def _lock(domain: int) -> bool:
    """Keep other runs off a domain whose nodes have yet to start."""
    try:
        path = Path(tempfile.gettempdir(), f"hbrl-domain-{domain}.lock")
        lock = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o444)
    except OSError:
        return False
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return False
    return True
