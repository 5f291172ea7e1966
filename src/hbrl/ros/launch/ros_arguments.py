"""What follows `--ros-args` in `hbrl up`."""

from collections.abc import Sequence
from typing import NamedTuple

from hbrl.core.errors import InputError, unknown

REMAP, PARAMETER, FILE = ("-r", "--remap"), ("-p", "--param"), ("--params-file",)
WITH_VALUE = (*REMAP, *PARAMETER, *FILE, "-e", "--enclave", "--log-level")
SWITCHES = tuple(f"--{x}-{y}-logs" for x in ("enable", "disable") for y in ("rosout", "stdout"))


class RosArguments(NamedTuple):
    """ROS's arguments, by who takes them.

    Attributes:
        launch: The launch's own arguments, with those that parameters and `__ns` stand for.
        nodes: `--ros-args` and what each node gets, such as remappings.
    """

    launch: list[str]
    nodes: list[str]


def cut_out(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Part a command line into its own words, and those from each `--ros-args` to the next `--`."""
    own: list[str] = []
    ros: list[str] = []
    inside = False
    for word in words:
        if word == ("--" if inside else "--ros-args") or word == "--ros-args":
            inside = word != "--"
        else:
            (ros if inside else own).append(word)
    return own, ros


def sorted_out(arguments: Sequence[str], ros: Sequence[str]) -> RosArguments:
    """Check ROS's words, and put their settings before a launch's arguments."""
    settings, files, nodes, words = [], [], [], iter(ros)
    for flag in words:
        if flag in SWITCHES:
            nodes.append(flag)
            continue
        if flag not in WITH_VALUE:
            raise InputError(f"--ros-args: {unknown('option', flag, WITH_VALUE + SWITCHES)}")
        if not (value := next(words, "")) or (flag in REMAP + PARAMETER and ":=" not in value):
            form = "name:=value" if flag in REMAP + PARAMETER else "a value"
            raise InputError(f"--ros-args: {flag} should be followed by {form}")
        left, _, right = value.partition(":=")
        name = left.rpartition(":")[2]
        if flag in FILE:
            files.append(value)
        elif flag in PARAMETER:  # Whichever node it is given to, a setting is the whole run's.
            settings.append(f"{name}:={right}")
        elif flag in REMAP and left == "__ns":
            settings.append(f"namespace:={right}")
        elif flag in REMAP and name in ("__ns", "__node", "__name"):
            raise InputError(f"--ros-args: {value}: the nodes keep their names, in one namespace")
        else:
            nodes += flag, value
    files += [x.partition(":=")[2] for x in arguments if x.startswith("params_file:=")]
    joined = [f"params_file:={','.join(files)}"] * bool(files)
    return RosArguments([*settings, *arguments, *joined], ["--ros-args", *nodes])
