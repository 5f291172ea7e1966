"""Any structure, written for twist_mux or for BehaviorTree.CPP. Both start from a mux."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hbrl.core.errors import InputError
from hbrl.mux.constants import TOP_PRIORITY, TwistMux
from hbrl.mux.policy_file import MuxFile
from hbrl.mux.twist_mux_file import twist_mux_text
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.subsumption.policy_file import SubsumptionFile

TIMEOUT_TICKS = 2
"""For how long a behavior's command stands, so that one late message does not cost it control."""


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
    topics: dict[str, str] = {}
    for layer, name in enumerate(policy.structure, start=1):
        topic = f"{name}_vel"
        legal = re.fullmatch(r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", topic)
        topics[name] = topic if legal else f"layer_{layer}/cmd_vel"
    inputs = {
        name: {"topic": topic, "timeout": TIMEOUT_TICKS * dt, "priority": gap * (count - layer)}
        for layer, (name, topic) in enumerate(topics.items())
    }
    return TwistMux.read({"topics": inputs}, where)


TREE = "Structure"
PORTS = {
    "topic": ("std::string", "Where its messages come from"),
    "timeout": ("double", "Seconds after a message at which it expires; 0 is never"),
}


def behavior_tree_text(mux: TwistMux) -> str:
    """Write a fallback that asks every layer from the top, and the model of its types of node.

    Users' names go only in `name`, which may be any text. A node's type may not, and a port would
    read braces as a blackboard entry.
    """
    root = Element("root", BTCPP_format="4", main_tree_to_execute=TREE)
    fallback = SubElement(SubElement(root, "BehaviorTree", ID=TREE), "ReactiveFallback")
    for name, source, lock in mux.layers():
        values = {"name": name, "topic": source.topic, "timeout": str(source.timeout)}
        if source.priority == 0:
            continue  # it neither controls nor masks
        if lock:
            sequence = SubElement(fallback, "Sequence")
            SubElement(sequence, "IsLocked", values)
            SubElement(sequence, "Idle")
        else:
            SubElement(fallback, "Behavior", values)
    SubElement(fallback, "Idle")

    models = SubElement(root, "TreeNodesModel")
    for kind, identity in (("Action", "Behavior"), ("Condition", "IsLocked")):
        model = SubElement(models, kind, ID=identity)
        for port, (of_type, meaning) in PORTS.items():
            SubElement(model, "input_port", name=port, type=of_type).text = meaning
    SubElement(models, "Action", ID="Idle")
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


FORMATS: dict[str, Callable[[TwistMux], str]] = {
    "twist-mux": twist_mux_text,
    "behavior-tree": behavior_tree_text,
}
