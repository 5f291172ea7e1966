"""Find the parameters that ROS would give one node, in files that may set many nodes.

A ROS 1 file has its parameters at the top, or under the node's name.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from hbrl.core.errors import InputError
from hbrl.ros.launch.parameter_file import PARAMETERS, NodeSection, has_key, ros2_sections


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
        return list(ros2_sections(values, where))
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
