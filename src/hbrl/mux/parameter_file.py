"""Find the parameters that ROS would give one node, in files that may set many nodes.

A ROS 2 file has a `ros__parameters` section for each node name, which may hold the wildcards `/*`
(one name) and `/**` (any number of names). A ROS 1 file has its parameters at the top, or under
the node's name.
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


def node_sections(
    values: Mapping[Any, Any], where: str, marks: Collection[str]
) -> list[NodeSection]:
    """Split a file into its sections, and refuse a value that lies in none, as rcl does.

    Args:
        values: The file's content.
        where: Names the file, at the start of a message.
        marks: Parameters by which a node is recognized in a ROS 1 file.
    """
    if has_key(values, [PARAMETERS]):
        return list(_ros2_sections(values, [], where))
    return list(_ros1_sections(values, "", where, marks))


def sections_of_node(
    sections: Sequence[NodeSection],
    candidates: Sequence[NodeSection],
    namespace: str | None,
    usual_name: str,
) -> list[NodeSection]:
    """Return the sections that set one node, in the order in which they override each other.

    A section that names no namespace also serves a namespace that no section names.

    Args:
        sections: All that the files hold.
        candidates: Those that have parameters of the kind of node that is wanted.
        namespace: The node's. It may be None if the candidates all lie in the same one.
        usual_name: The node's name, unless the candidates give it only another.
    """
    where, nodes = candidates[0].where, ", ".join(dict.fromkeys(x.node for x in candidates))
    if namespace is None:
        if len({each.namespace for each in candidates}) > 1:
            raise InputError(
                f"{where}sets several muxes ({nodes}); say which with namespace:=NAME in a launch,"
                " or with --namespace NAME"
            )
        found = [each for each in sections if each.namespace in ("", candidates[0].namespace)]
    else:
        namespace = f"/{namespace.strip('/')}".removesuffix("/")
        found = [each for each in sections if each.lies_in(namespace)]
        if not any(each.namespace for each in candidates if each in found):
            found = [each for each in sections if each in found or not each.namespace]
        if not any(each in found for each in candidates):
            raise InputError(f"{where}sets {nodes}, and no mux in the namespace {namespace or '/'}")
    names = {each.name for each in candidates if each.name and each in found}
    if len(names) > 1 and usual_name not in names:
        raise InputError(f"{where}sets several muxes ({nodes}); keep one in a file")
    name = names.pop() if len(names) == 1 else usual_name
    return [each for each in found if each.name in ("", name)]


def _ros2_sections(values: Mapping[Any, Any], path: list[str], where: str) -> Iterator[NodeSection]:
    for key, inner in values.items():
        if key == PARAMETERS and isinstance(inner or {}, dict):
            yield NodeSection("".join(f"/{x.strip('/')}" for x in path), inner or {}, where)
        elif has_key(inner, [PARAMETERS]):
            yield from _ros2_sections(inner, [*path, str(key)], where)
        else:
            raise InputError(
                f"{where}{'.'.join([*path, str(key)])}: should be lines of 'key: value' under a"
                f" node's {PARAMETERS}; check its indentation"
            )


def _ros1_sections(
    values: Mapping[Any, Any], node: str, where: str, marks: Collection[str]
) -> Iterator[NodeSection]:
    """Go down through names until there are parameters. Those at the top are for any node."""
    named = any(str(key).partition(".")[0] in marks for key in values)
    if named or not all(isinstance(inner, dict) for inner in values.values()):
        yield NodeSection(node, values, where)
        return
    for key, inner in values.items():
        yield from _ros1_sections(inner, f"{node}/{str(key).strip('/')}", where, marks)
