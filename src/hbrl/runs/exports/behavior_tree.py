"""A structure as a BehaviorTree.CPP v4 tree: a fallback that asks every layer from the top.

Users' names go only in `name`, which may be any text. A node's type may not, and a port would read
braces as a blackboard entry.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hbrl.tasks.mux.twist_mux import TwistMux

TREE = "Structure"
PORTS = {
    "topic": ("std::string", "Where its messages come from"),
    "timeout": ("double", "Seconds after a message at which it expires; 0 is never"),
}


def behavior_tree_text(mux: TwistMux) -> str:
    """Write the tree, and the model of the three types of node that its user registers."""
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
