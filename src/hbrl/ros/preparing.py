"""Check a launch's arguments, and give the run its folder. Both front doors start here.

Run as `python -m hbrl.ros.preparing NAME [name:=value ...]`, it prints the plan as JSON. Its
status is 1 if this Python lacks something, and 2 if no other could do better.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hbrl.core.errors import HbrlError, InputError, MissingError, unknown
from hbrl.core.home import at_home
from hbrl.gazebo.bindings import bindings
from hbrl.ros.installation import require_ros
from hbrl.ros.plan import Plan
from hbrl.ros.rigs import rig_for
from hbrl.runs.deploying import check_trained_for
from hbrl.runs.families import family_of
from hbrl.runs.folder import RunFolder
from hbrl.runs.mux.config import mux_config
from hbrl.runs.resolving import Given, from_assignment, from_file, resolve
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.topics import REWARD
from hbrl.tasks.files import is_file

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph

TEXTS = ("config", "out", "policy", "namespace", "task")
"""Arguments that are taken as typed. The values of all others are YAML."""


def prepare(name: str, arguments: Sequence[str]) -> tuple["Graph", Plan]:
    """Make the graph of `hbrl up NAME ARGUMENTS`, and its folder, or raise before writing."""
    settings, out = settings_from(name, arguments)
    if settings.launch and settings.launch.gui and settings.launch.backend != "gazebo":
        raise InputError("gui: only backend:=gazebo has a window")

    from hbrl.ros.graph import graph_for

    graph = graph_for(settings)
    launch, pace = graph.launch, graph.pace
    if launch.backend == "gazebo" and "world" in graph.started:
        bindings()
    graph.folder = RunFolder.create(settings, out)
    return graph, Plan(
        str(graph.folder.path),
        graph.started,
        graph.namespace,
        launch.domain,
        launch.discovery,
        pace.simulated,
        pace.last,
        pace.expendable(graph.learners),
    )


def settings_from(name: str, arguments: Sequence[str]) -> tuple[Settings, Path | None]:
    """Return the checked settings of a launch, and the folder that it names."""
    family_of(name)
    given = [_argument(text) for text in arguments]
    texts = {each.key: each.value for each in given if each.key in TEXTS}
    config = (mux_config if name == "mux" else _config)(texts.get("config"), given)
    given = config + [each for each in given if each.key not in ("config", "out")]
    if is_file(name):  # as it is now, and not as a policy or a config remembers it
        given.insert(len(config), Given("task", name))
    elif not any(each.key in ("task", "policy") for each in given):
        given.insert(0, Given("task", name))
    require_ros()
    settings = resolve([Given("launch.backend", rig_for(name).backends[0]), *given])
    _check(name, settings)
    return settings, Path(texts["out"]) if "out" in texts else None


def _config(file: str | None, given: Sequence[Given]) -> list[Given]:
    config = from_file(at_home(file)) if file else []
    if not _is_for_hardware([*config, *given]):
        return config
    # A training's settings say what it learned, which is no wish to explore on real robots.
    off = Given("learn", "none")
    return [off, *config] if _is_for_hardware(config) else [*config, off]


def _is_for_hardware(given: Sequence[Given]) -> bool:
    backend = None
    for key, value, _ in given:
        if key in ("backend", "launch.backend"):
            backend = value
        elif key == "launch" and isinstance(value, dict):
            backend = value.get("backend", backend)
    return backend == "hardware"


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
        print(json.dumps(prepare(sys.argv[1], sys.argv[2:])[1]))
    except HbrlError as error:
        print(error, file=sys.stderr)
        sys.exit(1 if isinstance(error, MissingError) else InputError.status)
