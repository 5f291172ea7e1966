"""Turn a launch's arguments, files and scope into checked settings."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path, PurePosixPath

from hbrl.core.errors import InputError, unknown
from hbrl.core.places import at_home
from hbrl.core.robot import full_type
from hbrl.registry import part_of
from hbrl.ros.arguments import ANY_ROBOT, NO_SCOPE, Scope, arguments_of, own_arguments
from hbrl.ros.launch.inheriting import INHERITED, resolve_inheriting, with_advice
from hbrl.ros.launch.installation import require_ros
from hbrl.ros.launch.options import Options, options_in
from hbrl.ros.launch.parameters import read_parameters
from hbrl.runs.families import family_of, start_method
from hbrl.runs.resolving import Given, from_assignment, from_file
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.starting import versioned, with_policy
from hbrl.tasks.files import is_file

TEXTS = (
    "config",
    "out",
    "policy",
    "candidate",
    "namespace",
    "task",
    "model",
    "world",
    "params_file",
)
"""Arguments that are taken as typed. The values of all others are YAML."""
NOT_SETTINGS = ("config", "out", "params_file", *Options.model_fields)
NOT_INHERITED = ("format", "constants", "hardware", "launch", "options", "model", "world")
"""Keys of a settings file that, in another launch file, mean something else."""
ITS_OWN = ("rviz", "params_file")
"""Arguments by which another launch file means its own window, and its own nodes' file."""


def settings_from(
    name: str, arguments: Sequence[str], scope: Scope = NO_SCOPE, *, stand_in: bool = False
) -> tuple[Settings, Path | None]:
    """Return the checked settings of a launch, and the folder that it names.

    Args:
        name: A built-in task, a task's file, or `robot` for whichever task the arguments name.
        arguments: Each as `name:=value`. One that names no setting is refused.
        scope: What an including launch file has set. It overrides `config`, though never to make
            real robots less safe, and `arguments` override it.
        stand_in: Whether they are for the stand-in, which has Gazebo although it plays hardware.
    """
    if name != ANY_ROBOT:
        family_of(name)
    own = [_argument(text) for text in arguments]
    namespace = _within("/" + scope.namespace, [*_inherited(name, scope).values(), *own]).value
    scope, filed = _with_parameter_files(scope, namespace, own)
    files = {each.key: each.value for each in own}.get("params_file")
    shared, named = read_parameters(files.split(",") if files else (), namespace)
    own, inherited = [*shared, *named, *own], _inherited(name, scope)
    require_ros()
    out = {each.key: each.value for each in (*inherited.values(), *own)}.get("out")
    try:
        given = _with_config(name, [*inherited.values(), *own], scope.namespace)
        if _last_of_launch("backend", given) != "gazebo" and (gui := inherited.pop("gui", None)):
            given.remove(gui)  # it is about another window, such as RViz
        if _is_for_hardware(given):
            inherited.pop("use_composition", None)
            given = _without_simulated_learning(given, [*shared, *named])
            given = _without_simulated_learning(
                given, [inherited[x] for x in filed if x in inherited]
            )
            inherited = {key: each for key, each in inherited.items() if each in given}
        settings = resolve_inheriting(name, given, inherited, shared)
    except InputError as error:
        raise with_advice(error, inherited) from None
    _check(name, settings, stand_in)
    if inherited:
        taken = " ".join(f"{key}:={scope.configurations[key]}" for key in inherited)
        print(f"hbrl: taken from the including launch file: {taken}", file=sys.stderr)
    return settings, Path(out) if out else None


def _with_parameter_files(
    scope: Scope, namespace: str, own: Sequence[Given]
) -> tuple[Scope, list[str]]:
    """Add what an including launch file's parameter files set for hbrl's nodes. List those keys."""
    named, passed = read_parameters(scope.parameter_files, namespace)[1], {x.key for x in own}
    texts = {
        x.key: x.value if isinstance(x.value, str) else json.dumps(x.value, default=str)
        for x in named
        if x.key not in passed
    }
    return scope._replace(configurations={**scope.configurations, **texts}), list(texts)


def _without_simulated_learning(given: list[Given], parameters: Sequence[Given]) -> list[Given]:
    """Drop a parameter file's `learn` and `candidate` unless it is for hardware, like `_config`."""
    if _is_for_hardware(parameters):
        return given
    words = "on real robots, it takes an argument or a file that also has backend: hardware"
    for trying in parameters:
        if trying.key in ("learn", "candidate") and trying.value not in ("none", None):
            print(f"hbrl: passing over {trying.where}{trying.key}: {words}", file=sys.stderr)
            given = [each for each in given if each is not trying]
    return given


def _inherited(name: str, scope: Scope) -> dict[str, Given]:
    """Return the configurations of an including launch file that may be settings, by name."""
    foreign = [key for key, meaning in own_arguments(name).items() if meaning is None]
    found = {}
    for key, text in scope.configurations.items():
        if text and key not in (*foreign, *NOT_INHERITED, *ITS_OWN):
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
    read = partial(part_of(name, "config") or _config, texts.get("config"))
    # Which part of a file of ROS parameters is meant depends on the namespace.
    config = read([*given, _within(pushed, given)] if pushed else given)
    if pushed:
        given = [*given, _within(pushed, [*config, *given])]
    given = config + [each for each in given if each.key not in NOT_SETTINGS]
    if is_file(name):  # as it is now, and not as a policy or a config remembers it
        given.insert(len(config), Given("task", name))
    elif not any(each.key in ("task", "policy") for each in given):
        if name == ANY_ROBOT:
            raise InputError("task: is missing; give task:=FILE.py, or a policy or a config")
        given.insert(0, Given("task", name))
    given.insert(0, Given("launch.backend", _usual_backend(name, given)))
    return given if _is_for_hardware(given) else list(filterfalse(_is_moot_in_simulation, given))


def _usual_backend(name: str, given: Sequence[Given]) -> str:
    if any(each.key in ("model", "world") for each in given):
        return "gazebo"
    if name == ANY_ROBOT or is_file(name):
        tasks = [x for x in with_policy([versioned(each) for each in given]) if x.key == "task"]
        name = tasks[-1].value if tasks else None  # type: ignore[assignment]
    return family_of(name).backends(name)[0]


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


def options_from(name: str, arguments: Sequence[str], scope: Scope, settings: Settings) -> Options:
    """Return the arguments that say how to start a launch, and are no settings of its run."""
    typed = [_argument(text) for text in arguments]
    for key, *_ in typed:
        if key in Options.model_fields and key not in arguments_of(name):
            raise InputError(f"{key}: does not apply to {name}")
    # On hardware, `use_composition` in an including file's scope is about that file's own nodes.
    inherited = () if settings.on_hardware else _inherited(name, scope).values()
    options = options_in([*inherited, *typed])
    if settings.on_hardware and options.use_composition:
        raise InputError(
            "use_composition: is for a simulation; on hardware each node has a process, so that"
            " a robot is stopped whichever of them fails"
        )
    return options


def _config(file: str | None, given: Sequence[Given]) -> list[Given]:
    config = from_file(at_home(file)) if file else []
    if not _is_for_hardware([*config, *given]):
        return config
    # A training's settings say what it learned or compared, which is no wish to on real robots.
    off = Given("learn", "none")
    if _is_for_hardware(config):
        return [off, *config]
    return [*(each for each in config if each.key != "candidate"), off]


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
    if key in ("model", "world"):  # The nodes, and later runs, may have another working folder.
        value = str(at_home(value).absolute())
    return Given(key, value) if key in TEXTS else from_assignment(f"{key}={value}", "")


def _check(name: str, settings: Settings, stand_in: bool) -> None:
    launch, family = settings.launch or Launch(), family_of(settings.task)
    if not (name == ANY_ROBOT or is_file(name) or _robots_of(name) is _robots_of(settings.task)):
        raise InputError(f"task: {settings.task} does not run on the robots of {name}")
    if launch.backend not in (backends := family.backends(settings.task)):
        raise InputError(f"backend: {unknown('backend', launch.backend, backends)}")
    for key in ("gui", "model", "world"):
        if getattr(launch, key) and launch.backend != "gazebo" and not stand_in:
            raise InputError(f"{key}: is for backend:=gazebo, which alone has a window and models")
    if launch.model or launch.world:
        start_method(settings).online()  # refuses them if the robot builds its own
    if launch.shadow and not settings.on_hardware:
        raise InputError("shadow: is for backend:=hardware")
    if launch.shadow and settings.learn != "none":
        raise InputError("learn: in shadow mode no decision has an effect to learn from")
    if launch.shadow and getattr(settings, "candidate", None):
        raise InputError("candidate: in shadow mode no decision has an effect to compare by")
    if settings.on_hardware:
        _check_wiring(settings)


def _check_wiring(settings: Settings) -> None:
    constants = family_of(settings.task).constants(settings.task)
    settings.wiring().check(constants.read(settings.constants))
    if settings.wiring().compressed_images:
        robot = getattr(start_method(settings).online(), "robot", None)
        if not robot or "sensor_msgs/msg/Image" not in map(full_type, robot.readings.values()):
            raise InputError(
                "compressed_images: has no effect, as the robot reads no sensor_msgs/Image"
            )


def _robots_of(task: str) -> type:
    """Tell kinds of robot apart by the schema of their `hardware` settings."""
    return next(iter(family_of(task).trainings.values())).Settings.hardware_schema(task)
