"""Check a launch's arguments, and give the run its folder. Both front doors start here.

Run as `python -m hbrl.ros.preparing NAME [name:=value ...]`, it reads a `Scope` and prints the
plan, both as JSON. Its status is 1 if this Python lacks something, and 2 if no other could do
better.
"""

import errno
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from hbrl.core.errors import HbrlError, InputError, MissingError, unknown
from hbrl.core.home import at_home
from hbrl.gazebo.bindings import bindings
from hbrl.ros.arguments import NO_SCOPE, OWN_ARGUMENTS, Scope
from hbrl.ros.inheriting import INHERITED, resolve_inheriting, with_advice
from hbrl.ros.installation import require_ros
from hbrl.ros.plan import Plan
from hbrl.ros.rigs import rig_for
from hbrl.runs.deploying import check_trained_for
from hbrl.runs.families import family_of
from hbrl.runs.folder import RunFolder
from hbrl.runs.mux.config import mux_config
from hbrl.runs.resolving import Given, from_assignment, from_file
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.topics import REWARD
from hbrl.tasks.files import is_file

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph

TEXTS = ("config", "out", "policy", "namespace", "task")
"""Arguments that are taken as typed. The values of all others are YAML."""
NOT_INHERITED = ("format", "constants", "hardware", "launch", "options")
"""Keys of a settings file that, in another launch file, mean something else."""
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM, errno.EIO)
MEMORY = "/dev/shm"
"""A folder that is on no disk."""


def prepare(name: str, arguments: Sequence[str], scope: Scope = NO_SCOPE) -> tuple["Graph", Plan]:
    """Make the graph of `hbrl up NAME ARGUMENTS`, and its folder, or raise before writing.

    It takes the arguments of `settings_from`.
    """
    settings, out = settings_from(name, arguments, scope)
    if settings.launch and settings.launch.gui and settings.launch.backend != "gazebo":
        raise InputError("gui: only backend:=gazebo has a window")

    from hbrl.ros.graph import graph_for
    from hbrl.ros.watchdog import commanders

    graph = graph_for(settings)
    if graph.launch.backend == "gazebo" and "world" in graph.started:
        bindings()
    try:
        graph.folder = RunFolder.create(settings, out)
    except InputError as error:
        graph = _without_disk(graph, error)
    launch, pace = graph.launch, graph.pace
    return graph, Plan(
        str(graph.folder.path),
        graph.started,
        graph.namespace,
        launch.domain,
        launch.discovery,
        pace.simulated,
        pace.last,
        pace.expendable(graph.learners),
        list(commanders(graph)),
    )


def settings_from(
    name: str, arguments: Sequence[str], scope: Scope = NO_SCOPE
) -> tuple[Settings, Path | None]:
    """Return the checked settings of a launch, and the folder that it names.

    Args:
        name: The launch, such as `lifting`, or a task's file.
        arguments: Each as `name:=value`. One that names no setting is refused.
        scope: What an including launch file has set. It overrides `config`, though never to make
            real robots less safe, and `arguments` override it.
    """
    family_of(name)
    own, inherited = [_argument(text) for text in arguments], _inherited(name, scope)
    require_ros()
    out = {each.key: each.value for each in (*inherited.values(), *own)}.get("out")
    try:
        given = _with_config(name, [*inherited.values(), *own], scope.namespace)
        if _last_of_launch("backend", given) != "gazebo" and (gui := inherited.pop("gui", None)):
            given.remove(gui)  # it is about another window, such as RViz
        settings = resolve_inheriting(name, given, inherited)
    except InputError as error:
        raise with_advice(error, inherited) from None
    _check(name, settings)
    if inherited:
        taken = " ".join(f"{key}:={scope.configurations[key]}" for key in inherited)
        print(f"hbrl: taken from the including launch file: {taken}", file=sys.stderr)
    return settings, Path(out) if out else None


def _inherited(name: str, scope: Scope) -> dict[str, Given]:
    """Return the configurations of an including launch file that may be settings, by name."""
    foreign = [key for key, meaning in OWN_ARGUMENTS.get(name, {}).items() if meaning is None]
    found = {}
    for key, text in scope.configurations.items():
        if text and key not in (*foreign, *NOT_INHERITED):
            try:
                value = _argument(f"{key}:={text}").value
            except InputError:  # most texts are not ours, and need not be YAML
                value = text
            found[key] = Given(key, value, INHERITED)
    # Many files push the argument `namespace` themselves, and it must not count twice.
    if "namespace" in found and scope.namespace.endswith(f"/{found['namespace'].value.strip('/')}"):
        del found["namespace"]
    return found


def _with_config(name: str, given: Sequence[Given], pushed: str) -> list[Given]:
    """Put a launch's arguments on top of its `config`, within a pushed namespace."""
    texts = {each.key: each.value for each in given if each.key in TEXTS}
    read = partial(mux_config if name == "mux" else _config, texts.get("config"))
    # Which node of a twist_mux file is meant depends on the namespace.
    config = read([*given, _within(pushed, given)] if pushed else given)
    if pushed:
        given = [*given, _within(pushed, [*config, *given])]
    given = config + [each for each in given if each.key not in ("config", "out")]
    if is_file(name):  # as it is now, and not as a policy or a config remembers it
        given.insert(len(config), Given("task", name))
    elif not any(each.key in ("task", "policy") for each in given):
        given.insert(0, Given("task", name))
    given.insert(0, Given("launch.backend", rig_for(name).backends[0]))
    return given if _is_for_hardware(given) else list(filterfalse(_is_moot_in_simulation, given))


def _within(pushed: str, given: Sequence[Given]) -> Given:
    """Put the run's namespace inside a pushed one, unless it is absolute, as ROS does."""
    own = str(_last_of_launch("namespace", given) or "")
    return Given("namespace", str(PurePosixPath(pushed, own)))


def _is_moot_in_simulation(given: Given) -> bool:
    """Accept `use_sim_time` where lock-step keeps to simulated time anyway."""
    if given.key not in ("use_sim_time", "hardware.use_sim_time"):
        return False
    if given.value is not True and not given.where:
        raise InputError("use_sim_time: a simulation has no other time; give true, or leave it out")
    return True


def _without_disk(graph: "Graph", error: InputError) -> "Graph":
    """Let a mux that does not learn go on with no folder and no recorder. Refuse any other run."""
    from hbrl.ros.graph import graph_for

    nodes = [node for node in graph.started if node != "recorder"]
    number = getattr(error.__context__, "errno", 0)
    if not (number in DISK_FAULTS and graph.guest and nodes) or graph.online.episodes:
        raise error
    print(f"hbrl: out: {os.strerror(number)}, so nothing is recorded", file=sys.stderr)
    launch = graph.launch.model_copy(update={"nodes": nodes})
    graph = graph_for(graph.settings.model_copy(update={"launch": launch}))
    # The nodes read their settings from a folder.
    graph.folder = RunFolder.create(graph.settings, Path(tempfile.mkdtemp("", "hbrl-", MEMORY)))
    return graph


def _config(file: str | None, given: Sequence[Given]) -> list[Given]:
    config = from_file(at_home(file)) if file else []
    if not _is_for_hardware([*config, *given]):
        return config
    # A training's settings say what it learned, which is no wish to explore on real robots.
    off = Given("learn", "none")
    return [off, *config] if _is_for_hardware(config) else [*config, off]


def _is_for_hardware(given: Sequence[Given]) -> bool:
    return _last_of_launch("backend", given) == "hardware"


def _last_of_launch(key: str, given: Sequence[Given]) -> object:
    """Return the last value of a key of the `launch` section, however it was spelt."""
    last = None
    for each in given:
        if each.key in (key, f"launch.{key}"):
            last = each.value
        elif each.key == "launch" and isinstance(each.value, dict):
            last = each.value.get(key, last)
    return last


def _argument(text: str) -> Given:
    key, separator, value = text.partition(":=")
    if not (key and separator and value):
        raise InputError(f"{text}: should be name:=value")
    return Given(key, value) if key in TEXTS else from_assignment(f"{key}={value}", "")


def _check(name: str, settings: Settings) -> None:
    launch, rig = settings.launch or Launch(), rig_for(settings.task)
    if rig is not rig_for(name):
        raise InputError(f"task: {settings.task} does not run on the robots of {name}")
    if launch.backend not in rig.backends:
        raise InputError(f"backend: {unknown('backend', launch.backend, rig.backends)}")
    if launch.shadow and not settings.on_hardware:
        raise InputError("shadow: is for backend:=hardware")
    if launch.shadow and settings.learn != "none":
        raise InputError("learn: in shadow mode no decision has an effect to learn from")
    if settings.on_hardware:
        if name != "mux" and settings.wiring().reward_topic in (REWARD, f"/{REWARD}"):
            raise InputError(f"reward_topic: the critic itself publishes {REWARD}; name another")
        trained = (settings.policy or {}).get("constants", {})
        check_trained_for(trained, settings.constants, rig.binding, "policy: ")
        settings.wiring().check(family_of(name).constants(settings.task).read(settings.constants))


if __name__ == "__main__":
    try:
        print(json.dumps(prepare(sys.argv[1], sys.argv[2:], Scope(*json.load(sys.stdin)))[1]))
    except HbrlError as error:
        print(error, file=sys.stderr)
        sys.exit(1 if isinstance(error, MissingError) else InputError.status)
