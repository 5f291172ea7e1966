"""The sections of a ROS 2 parameter file, which may set many nodes.

A file has a `ros__parameters` section for each node name, which may hold the wildcards `/*` (one
name) and `/**` (any number of names).
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hbrl.core.errors import InputError

PARAMETERS = "ros__parameters"


class NodeSection(NamedTuple):
    """The part of a file that sets the nodes of one name."""

    node: str
    """The full name, with any wildcards, such as `/robot1/**`."""
    values: Mapping[Any, Any]
    where: str
    """Names the file, at the start of a message."""

    @property
    def name(self) -> str:
        """The node's own name, or nothing for a wildcard."""
        return self.node.rpartition("/")[2].strip("*")

    @property
    def namespace(self) -> str:
        """The part of the namespace that is spelt out."""
        return re.sub(r"/\*+", "", self.node.rpartition("/")[0])

    def lies_in(self, namespace: str) -> bool:
        """Say whether it matches a node in a namespace, by the rule of rclcpp."""
        pattern = re.escape(self.node).replace(r"/\*\*", "(?:/.+)?").replace(r"/\*", "/[^/]+")
        return bool(re.fullmatch(pattern, f"{namespace}/{self.name or 'node'}"))


def has_key(values: Any, keys: Collection[str]) -> bool:
    """Say whether a mapping has one of some keys at any depth, or a dotted name that starts so."""
    return isinstance(values, dict) and any(
        str(key).partition(".")[0] in keys or has_key(inner, keys) for key, inner in values.items()
    )


def ros2_sections(
    values: Mapping[Any, Any], where: str, path: Sequence[str] = ()
) -> Iterator[NodeSection]:
    """Yield a file's sections, and refuse a value that lies in none, as rcl does."""
    for key, inner in values.items():
        if key == PARAMETERS and isinstance(inner or {}, dict):
            yield NodeSection("".join(f"/{x.strip('/')}" for x in path), inner or {}, where)
        elif has_key(inner, [PARAMETERS]):
            yield from ros2_sections(inner, where, [*path, str(key)])
        else:
            raise InputError(
                f"{where}{'.'.join([*path, str(key)])}: should be lines of 'key: value' under a"
                f" node's {PARAMETERS}; check its indentation"
            )
