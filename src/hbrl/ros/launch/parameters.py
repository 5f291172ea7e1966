"""The settings that ROS parameter files give a run.

A setting belongs to the whole run, so it may stand under any of its nodes, or under a wildcard.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.ros.launch.parameter_file import NodeSection, ros2_sections
from hbrl.runs.given import Given, Source
from hbrl.runs.yaml_file import parse, read_mapping

OUR_NODES = re.compile(
    r"world|robot_\d+|arbiter|critic|mux|(hbrl_)?(\w+_learner|supervisor|recorder)|hbrl_reward"
)
NOT_OURS = ("qos_overrides", "start_type_description_service", "policy_file")
"""Parameters of the nodes that `ros2 param dump` lists, and that are no settings."""
SECTIONS = ("constants", "hardware", "launch", "options")


def read_parameters(files: Sequence[str], namespace: str) -> tuple[list[Given], list[Given]]:
    """Return what files set for all nodes of a namespace, and what they set for hbrl's by name.

    A later file overrides an earlier one.
    """
    shared: dict[str, Given] = {}
    named: dict[str, Given] = {}
    namespace = f"/{namespace.strip('/')}".removesuffix("/")
    for path in map(at_home, files):
        setters: dict[str, str] = {}
        for section in ros2_sections(read_mapping(path), f"{path}: "):
            if not section.lies_in(namespace):
                continue
            for each in _given_in(section):
                if not section.name:
                    shared[each.key] = each
                elif OUR_NODES.fullmatch(section.name):
                    if each.key in setters and named[each.key].value != each.value:
                        raise InputError(
                            f"{path}: {each.key}: differs between {setters[each.key]} and"
                            f" {section.node}, and a run has one value for all of its nodes"
                        )
                    named[each.key], setters[each.key] = each, section.node
    return [each for each in shared.values() if each.key not in named], list(named.values())


def _given_in(section: NodeSection) -> Iterator[Given]:
    for key, value in section.values.items():
        opened = key in SECTIONS and isinstance(value, dict)
        for name, each in (
            ((f"{key}.{x}", y) for x, y in value.items()) if opened else [(key, value)]
        ):
            if str(name).partition(".")[0] not in NOT_OURS:
                where = section.where
                yield Given(
                    str(name), _from_parameter(each, f"{where}{name}: "), where, Source.FILE
                )


def _from_parameter(value: Any, where: str) -> Any:
    """Read the text that stands for a value which no type of parameter can hold."""
    is_yaml = isinstance(value, str) and (value == "null" or value.startswith(("[", "{")))
    return parse(value, where) if is_yaml else value
