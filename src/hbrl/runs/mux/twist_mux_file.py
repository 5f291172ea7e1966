"""Read twist_mux's settings from ROS 2 parameter files and ROS 1 lists, and write them."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from hbrl.core.errors import InputError, unknown
from hbrl.runs.yaml_file import to_text
from hbrl.tasks.mux.twist_mux import Source, TwistMux

GROUPS = ("topics", "locks")
SWITCHES = ("use_stamped", "use_sim_time")
PARAMETERS = "ros__parameters"

Parameters = dict[str, Any]
"""Values by their dotted names, as ROS holds them."""


def is_twist_mux(values: Mapping[str, Any]) -> bool:
    """Tell a file of parameters from one of hbrl's own."""
    return values.keys().isdisjoint({"task", "format", "structure"}) and any(_nodes(values, ""))


def read_twist_mux(files: Mapping[Path, Mapping[str, Any]]) -> tuple[TwistMux, Any]:
    """Join files, of which a later overrides an earlier. Return the mux and its `use_sim_time`."""
    parameters: Parameters = {}
    for path, values in files.items():
        parameters |= _mux_parameters(values, f"{path}: ")
    where = f"{', '.join(map(str, files))}: "
    groups: dict[str, dict[str, Parameters]] = {group: {} for group in GROUPS}
    for key, value in parameters.items():
        group, _, rest = key.partition(".")
        name, _, field = rest.rpartition(".")
        if group in GROUPS and not name:
            raise InputError(f"{where}{key}: should hold named topics, timeouts and priorities")
        if group in GROUPS:
            # twist_mux passes over other fields, such as the common `short_desc`.
            source = groups[group].setdefault(name, {})
            source |= {field: value} if field in Source.model_fields else {}
        elif field == "priority" and name:
            raise InputError(f"{where}{key}: {unknown('group', group, GROUPS)}")
    mux = TwistMux.read(groups | {"use_stamped": parameters.get("use_stamped")}, where)
    if not mux.topics:
        raise InputError(f"{where}topics: is missing; if the inputs have their own file, add it")
    return mux, parameters.get("use_sim_time")


def twist_mux_text(mux: TwistMux) -> str:
    """Write a ROS 2 parameter file, highest priority first."""
    parameters: Parameters = {} if mux.use_stamped is None else {"use_stamped": mux.use_stamped}
    for locks, group in zip((False, True), GROUPS, strict=True):
        if found := {x: each.model_dump() for x, each, lock in mux.layers() if lock == locks}:
            parameters[group] = found
    return to_text({"twist_mux": {PARAMETERS: parameters}})


def _mux_parameters(values: Mapping[str, Any], where: str) -> Parameters:
    """Pick the mux out of a file that may set other nodes too. Wildcards count first."""
    nodes = {node: _flat(each, f"{where}{node}") for node, each in _nodes(values, "")}
    shared = [node for node in nodes if node.endswith("*")]
    muxes = [node for node in nodes if node not in shared and _has_sources(nodes[node])]
    muxes = [node for node in nodes if node.endswith("twist_mux")] or muxes
    if len(muxes) > 1:
        raise InputError(f"{where}sets several muxes ({', '.join(muxes)}); keep one in a file")
    found = {key: value for node in shared + muxes for key, value in nodes[node].items()}
    if not any(key.partition(".")[0] in GROUPS + SWITCHES for key in found):
        raise InputError(f"{where}has neither the topics nor the locks of a twist_mux")
    return found


def _has_sources(parameters: Parameters) -> bool:
    return any(key.partition(".")[0] in GROUPS and key.count(".") > 1 for key in parameters)


def _nodes(values: Mapping[Any, Any], name: str) -> Iterator[tuple[str, Mapping[Any, Any]]]:
    """Find each node's parameters, under any namespaces. A ROS 1 file has them at the top."""
    if isinstance(values.get(PARAMETERS), dict):
        yield name, values[PARAMETERS]
    elif any(str(key).partition(".")[0] in GROUPS for key in values):
        yield name, values
    else:
        for key, inner in values.items():
            if isinstance(inner, dict):
                yield from _nodes(inner, f"{name}/{str(key).strip('/')}")


def _flat(values: Mapping[Any, Any], where: str) -> Parameters:
    found: Parameters = {}
    where = where if where.endswith(": ") else f"{where}: "
    for key, value in _leaves(values, "", where):
        if key in found:
            raise InputError(f"{where}{key}: is given twice")
        found[key] = value
    return found


def _leaves(values: Mapping[Any, Any], prefix: str, where: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = f"{prefix}{name}"
        if key in GROUPS and isinstance(value, list) and all(isinstance(x, dict) for x in value):
            yield from _listed(key, value, where)
        elif isinstance(value, dict):
            yield from _leaves(value, f"{key}.", where)
        elif value is not None or key not in GROUPS:
            yield key, value


def _listed(group: str, sources: list[dict[Any, Any]], where: str) -> Iterator[tuple[str, Any]]:
    """Read ROS 1's form, in which a tie goes to the earlier input."""
    for place, source in enumerate(sources):
        if source.get("name") is None:
            raise InputError(f"{where}{group}[{place}].name: is missing")
        yield from ((f"{group}.{source['name']}.{key}", each) for key, each in source.items())
    for first, second in combinations(sources[:100] if group == "topics" else (), 2):
        tied = first.get("priority", 0) == second.get("priority")
        if tied and f"{first['name']}." > f"{second['name']}.":
            raise InputError(
                f"{where}topics: {first['name']} and {second['name']} have one priority, a tie"
                " that ROS 1 and ROS 2 break differently; give each its own"
            )
