"""Any structure, written for twist_mux or for BehaviorTree.CPP. Both start from a mux."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hbrl.core.control_paths import SEPARATOR
from hbrl.core.errors import InputError
from hbrl.mux.constants import TOP_PRIORITY, TwistMux
from hbrl.mux.policy_file import MuxFile
from hbrl.mux.twist_mux_file import twist_mux_text
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.subsumption.task_words import Levels, within

TIMEOUT_TICKS = 2
"""For how long a behavior's command stands, so that one late message does not cost it control."""
_LEGAL = re.compile(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*")
"""A name that can be part of a topic's."""


def as_mux(policy: PolicyFile, where: str) -> TwistMux:
    """Give each layer a topic named after it, and priorities that leave room for a joystick."""
    if isinstance(policy, MuxFile):
        return policy.mux()
    if not isinstance(policy, SubsumptionFile) or not policy.structure:
        raise InputError(f"{where}this {policy.task} policy has no structure to export")
    count, dt = len(policy.structure), policy.known_constants().get("dt")
    if isinstance(dt, bool) or not isinstance(dt, int | float) or dt <= 0:
        raise InputError(
            f"{where}constants.dt: should give a tick's length in seconds, since the task's file"
            " is not run for an export"
        )
    gap = min(10, TOP_PRIORITY // (count + 1))
    topics = {name: _topic(name, layer) for layer, name in enumerate(policy.structure, start=1)}
    inputs = {
        name: {"topic": topic, "timeout": TIMEOUT_TICKS * dt, "priority": gap * (count - layer)}
        for layer, (name, topic) in enumerate(topics.items())
    }
    return TwistMux.read({"topics": inputs}, where)


def _topic(name: str, layer: int) -> str:
    return f"{name}_vel" if _LEGAL.fullmatch(name) else f"layer_{layer}/cmd_vel"


TREE = "Structure"
PORTS = {
    "topic": ("std::string", "Where its messages come from"),
    "timeout": ("double", "Seconds after a message at which it expires; 0 is never"),
}


def behavior_tree_text(policy: PolicyFile, where: str) -> str:
    """Write a fallback that asks every layer from the top, and the model of its types of node.

    Users' names go only in `name`, which may be any text. A node's type may not, and a port would
    read braces as a blackboard entry.
    """
    mux = as_mux(policy, where)
    levels = policy.in_words() if isinstance(policy, SubsumptionFile) else {}
    root = Element("root", BTCPP_format="4", main_tree_to_execute=TREE)
    fallback = SubElement(SubElement(root, "BehaviorTree", ID=TREE), "ReactiveFallback")
    for number, (name, source, lock) in enumerate(mux.layers(), start=1):
        values = {"name": name, "topic": source.topic, "timeout": str(source.timeout)}
        if source.priority == 0:
            continue  # it neither controls nor masks
        if lock:
            sequence = SubElement(fallback, "Sequence")
            SubElement(sequence, "IsLocked", values)
            SubElement(sequence, "Idle")
        elif name in levels:
            _add_policy(fallback, levels, name, _namespace(name, number), str(source.timeout))
        else:
            SubElement(fallback, "Behavior", values)
    SubElement(fallback, "Idle")

    models = SubElement(root, "TreeNodesModel")
    conditions = ["IsLocked", *["IsTrue"] * (root.find(".//IsTrue") is not None)]
    for kind, identity in (("Action", "Behavior"), *(("Condition", each) for each in conditions)):
        model = SubElement(models, kind, ID=identity)
        for port, (of_type, meaning) in PORTS.items():
            SubElement(model, "input_port", name=port, type=of_type).text = meaning
    SubElement(models, "Action", ID="Idle")
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _namespace(name: str, layer: int) -> str:
    return f"{name}/" if _LEGAL.fullmatch(name) else f"layer_{layer}/"


def _add_policy(parent: Element, levels: Levels, path: str, space: str, timeout: str) -> None:
    """Add the fallback of a nested policy, whose topics are in a namespace of its own."""
    own = path.rpartition(SEPARATOR)[2]
    if levels[path].conditional:
        parent = SubElement(parent, "ReactiveSequence")
        SubElement(parent, "IsTrue", name=own, topic=f"{space}allowed", timeout=timeout)
    fallback = SubElement(parent, "ReactiveFallback", name=own)
    for number, name in enumerate((each.name for each in levels[path].layers), start=1):
        if name and (inner := within(path, name)) in levels:
            _add_policy(fallback, levels, inner, space + _namespace(name, number), timeout)
        else:
            topic = space + _topic(name, number)
            SubElement(fallback, "Behavior", name=name, topic=topic, timeout=timeout)


FORMATS: dict[str, Callable[[PolicyFile, str], str]] = {
    "twist-mux": lambda policy, where: twist_mux_text(as_mux(policy, where)),
    "behavior-tree": behavior_tree_text,
}
