"""Read twist_mux's settings from ROS 2 parameter files and ROS 1 lists, and write them.

Every key of the mux either takes effect, or is refused, or is named in a note on standard error.
"""

import sys
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any

from hbrl.core.errors import InputError, unknown
from hbrl.mux.constants import NODE, TOP_PRIORITY, Source, TwistMux, tie_rank
from hbrl.mux.parameter_file import node_sections, sections_of_node
from hbrl.ros.launch.parameter_file import PARAMETERS, NodeSection, has_key
from hbrl.runs.yaml_file import to_text

CONTROLLER_INPUTS = "cmd_vel_inputs"
"""What Husarion's twist_mux_controller, a mux inside ros2_control, has in place of `topics`."""
GROUPS = ("topics", "locks", CONTROLLER_INPUTS)
SWITCHES = ("use_stamped", "use_sim_time")
FIELDS = tuple(Source.model_fields)

Parameters = dict[str, Any]
"""Values by their dotted names, as ROS holds them."""


def is_twist_mux(values: Mapping[str, Any]) -> bool:
    """Tell a file of parameters from one of hbrl's own."""
    own = {"task", "format", "structure", "constants"}
    return values.keys().isdisjoint(own) and has_key(values, [PARAMETERS, *GROUPS])


def read_twist_mux(files: Mapping[Path, Mapping[str, Any]], namespace: str | None) -> TwistMux:
    """Join files, of which a later overrides an earlier. A namespace picks one of several muxes."""
    where = f"{', '.join(map(str, files))}: "
    sections = [each for path in files for each in _sections(files[path], f"{path}: ")]
    muxes = [each for each in sections if _is_mux(each)]
    if not muxes:
        raise InputError(f"{where}has neither the topics nor the locks of a twist_mux")
    chosen = sections_of_node(sections, muxes, namespace, NODE)
    for path in files:
        if not any(each.where == f"{path}: " for each in chosen):
            raise InputError(f"{path}: sets no parameter of the mux that the other files set")
    parameters = {key: value for each in chosen for key, value in _flat(each).items()}
    groups, unused = _grouped(parameters, where)

    controller = _take_controller_inputs(groups, where)
    mux = TwistMux.read(groups | {"use_stamped": parameters.get("use_stamped")}, where)
    if not mux.topics:
        raise InputError(f"{where}topics: is missing; if the inputs have their own file, add it")
    own = [each for each in muxes if each in chosen]
    node = _exported_node(own, controller=controller)
    given = {"node": node, "use_sim_time": parameters.get("use_sim_time")}
    mux = mux.changed({"file": mux.file.changed(given, where)})

    changes: list[str] = []
    if controller:  # where a priority of 0 is the lowest, and can win
        mux, changes = with_input_order(mux, mux.order(), "twist_mux_controller's order")
    elif any(isinstance(each.values.get("topics"), list) for each in own):
        usable = [name for name, source in mux.topics.items() if source.priority]
        mux, changes = with_input_order(mux, usable, "ROS 1's order of tied inputs")
    notes = clamping_notes(mux, groups) + changes
    if others := [each.node for each in muxes if each not in own]:
        notes.append(f"{', '.join(others)}: not read, since the mux is {node}")
    if unused:
        notes.append(f"{', '.join(unused)}: not used by the mux, and not exported")
    for note in notes:
        print(f"hbrl: {where}{note}", file=sys.stderr)
    return mux


def twist_mux_text(mux: TwistMux) -> str:
    """Write a ROS 2 parameter file, highest priority first."""
    # Some builds of twist_mux abort if `use_stamped` is left to its default.
    parameters: Parameters = {"use_stamped": mux.use_stamped is not False}
    if mux.file.use_sim_time is not None:
        parameters["use_sim_time"] = mux.file.use_sim_time
    for locks, group in ((False, "topics"), (True, "locks")):
        if found := {x: each.model_dump() for x, each, lock in mux.layers() if lock == locks}:
            parameters[group] = found
    return to_text({mux.file.node: {PARAMETERS: parameters}})


def _sections(values: Mapping[str, Any], where: str) -> list[NodeSection]:
    sections = node_sections(values, where, GROUPS)
    if not any(_is_mux(each) or has_key(each.values, SWITCHES) for each in sections):
        raise InputError(f"{where}has neither the topics nor the locks of a twist_mux")
    return sections


def _is_mux(section: NodeSection) -> bool:
    """Tell a mux from another node, which may have a parameter `topics` of its own."""
    for key, value in section.values.items():
        if str(key).partition(".")[0] in GROUPS:
            entries = value if isinstance(value, list) else [{key: value}]
            names = (name for x in entries if isinstance(x, dict) for name, _ in _leaves(x, "", ""))
            if section.name == NODE or any(x.rpartition(".")[2] in FIELDS for x in names):
                return True
    return False


def _take_controller_inputs(groups: dict[str, Any], where: str) -> bool:
    """Move a twist_mux_controller's inputs to `topics`, with its defaults. Say if it has any."""
    inputs = groups.pop(CONTROLLER_INPUTS)
    for name, source in inputs.items():
        if name in groups["topics"]:
            raise InputError(f"{where}{CONTROLLER_INPUTS}.{name}: is also given under topics")
        defaults = {"topic": f"{name}/cmd_vel", "timeout": 0.5, "priority": 0}
        groups["topics"][name] = defaults | source
        Source.read(defaults | source, f"{where}{CONTROLLER_INPUTS}.{name}.")
    return bool(inputs)


def _exported_node(sections: Sequence[NodeSection], *, controller: bool) -> str:
    """Return a name under which twist_mux would find an export, wherever it found these."""
    section = max(sections, key=lambda each: (len(each.namespace), each.node.count("*")))
    node = section.node or NODE
    if controller and section.name:
        node = node.removesuffix(section.name) + NODE
    return node if section.namespace or "*" in node else node.removeprefix("/")


def _grouped(parameters: Parameters, where: str) -> tuple[dict[str, Any], list[str]]:
    """Sort parameters by group and by name. Also return the keys that a mux has no use for."""
    groups: dict[str, dict[str, Parameters]] = {group: {} for group in GROUPS}
    unused = []
    for key, value in parameters.items():
        group, _, rest = key.partition(".")
        name, _, field = rest.rpartition(".")
        if group in GROUPS:
            _check_field(key, value, where)
            source = groups[group].setdefault(name, {})
            if field in FIELDS:
                source[field] = value
            elif (field, str(value)) != ("name", name):
                unused.append(key)
        elif key not in SWITCHES:
            entry = key.rpartition(".")[0]
            if f"{entry}.topic" in parameters and f"{entry}.priority" in parameters:
                raise InputError(f"{where}{key}: {unknown('group', group, GROUPS[:2])}")
            _refuse_misspelling(key, group, (*GROUPS[:2], *SWITCHES), where)
            unused.append(key)
    return groups, unused


def _check_field(key: str, value: Any, where: str) -> None:
    """Refuse the slips of indentation and punctuation that would change an input or a lock."""
    group, *names, field = key.split(".") if "." in key else (key, "")
    for depth, name in enumerate([*names, field][:-2], start=1):
        if get_close_matches(name.lower(), GROUPS, cutoff=0.8):
            inner = ".".join([group, *names[:depth]])
            raise InputError(f"{where}{inner}: lies inside {group}; indent it as far as {group}")
    if not names:
        raise InputError(f"{where}{key}: should hold named topics, timeouts and priorities")
    if field.isdigit() and value is None:
        raise InputError(
            f"{where}{group}.{'.'.join(names)}: has a stray {field} after a comma; write numbers"
            " with a decimal point and no comma, as in 0.5"
        )
    if field not in FIELDS:
        _refuse_misspelling(key, field, (*FIELDS, *GROUPS[:2], *SWITCHES), where)


def _refuse_misspelling(key: str, word: str, known: Sequence[str], where: str) -> None:
    if near := get_close_matches(word.lower(), known, n=1, cutoff=0.8):
        advice = "check its indentation" if word == near[0] else f"did you mean {near[0]!r}?"
        raise InputError(f"{where}{key}: is an unknown key; {advice}")


def _flat(section: NodeSection) -> Parameters:
    found: Parameters = {}
    for key, value in _leaves(section.values, "", section.where):
        if key in found:
            raise InputError(f"{section.where}{key}: is given twice")
        found[key] = value
    return found


def _leaves(values: Mapping[Any, Any], prefix: str, where: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = f"{prefix}{name}"
        if key in GROUPS and isinstance(value, list) and all(isinstance(x, dict) for x in value):
            for place, source in enumerate(value):  # ROS 1's form
                if source.get("name") is None:
                    raise InputError(f"{where}{key}[{place}].name: is missing")
                yield from _leaves(source, f"{key}.{source['name']}.", where)
        elif isinstance(value, dict) and (value or key in GROUPS):
            yield from _leaves(value, f"{key}.", where)
        elif value is not None or key not in GROUPS:
            yield key, value


def clamping_notes(mux: TwistMux, written: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Say which priorities were clamped, and which ranks that has changed.

    Args:
        mux: As it was read.
        written: The `topics` and `locks` with the priorities of the file.
    """
    inputs, locks = (
        {name: int(float(source["priority"])) for name, source in written[group].items()}
        for group in ("topics", "locks")
    )
    clamped = [
        f"{group}.{name}.priority: {priority}"
        for group, priorities in (("topics", inputs), ("locks", locks))
        for name, priority in priorities.items()
        if not 0 <= priority <= TOP_PRIORITY
    ]
    if not clamped:
        return []
    notes = [f"{', '.join(clamped)}: clamped to 0–{TOP_PRIORITY}, as twist_mux does"]
    top = [name for name in mux.order() if inputs[name] >= TOP_PRIORITY]
    if len({inputs[name] for name in top}) > 1:
        notes.append(f"so {', '.join(top)} now tie, and rank in that order")
    for lock, priority in locks.items():
        if escaped := [name for name in top if inputs[name] < priority]:
            notes.append(f"so the lock {lock} does not stop {', '.join(escaped)}")
    return notes


def with_input_order(mux: TwistMux, inputs: Sequence[str], aim: str) -> tuple[TwistMux, list[str]]:
    """Move priorities as little as lets all of some inputs win, with ties to the earlier one.

    Every lock masks the same inputs as before. Also return a note of what has moved.

    Args:
        mux: As it was read.
        inputs: Those that should be able to win, in the order that breaks their ties.
        aim: Words for what the note says is kept.
    """
    layers = [("topics", name) for name in inputs]
    layers += [("locks", name) for name, lock in mux.locks.items() if lock.priority]
    values = mux.model_dump()
    old = {(group, name): values[group][name]["priority"] for group, name in layers}
    layers.sort(key=lambda layer: -old[layer])
    # Between each layer and the next: 1 where the priority must fall, and 0 where it may stay.
    steps = [
        (upper, lower, old[upper] > old[lower] or _loses_tie(upper, lower))
        for upper, lower in pairwise(layers)
    ]
    new = {layer: max(priority, 1) for layer, priority in old.items()}
    for upper, lower, step in reversed(steps):
        new[upper] = max(new[upper], new[lower] + step)
    new = {layer: min(priority, TOP_PRIORITY) for layer, priority in new.items()}
    for upper, lower, step in steps:
        new[lower] = min(new[lower], new[upper] - step)
    for (group, name), priority in new.items():
        values[group][name]["priority"] = priority
    moved = [f"{'.'.join(x)}.priority: {old[x]} → {new[x]}" for x in layers if new[x] != old[x]]
    return mux.read(values), [f"{', '.join(moved)}, which keeps {aim}"] if moved else []


def _loses_tie(upper: tuple[str, str], lower: tuple[str, str]) -> bool:
    return upper[0] == lower[0] == "topics" and tie_rank(upper[1]) > tie_rank(lower[1])
