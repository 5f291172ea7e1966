"""Read a mux from what users name: twist_mux files, settings and policies."""

from collections.abc import Sequence
from pathlib import Path

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.mux.policy_file import MuxFile
from hbrl.mux.twist_mux_file import is_twist_mux, read_twist_mux
from hbrl.runs.families import inspect_policy, policy_path
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.resolving import Given, Source, from_file
from hbrl.runs.yaml_file import read_mapping


def read_config(names: str | None, typed: Sequence[Given]) -> list[Given]:
    """Read files named as `a,b`, and choose `learn`: whoever lists `reorder` means to learn."""
    files = {path: read_mapping(path) for path in map(at_home, names.split(",") if names else ())}
    muxes = {path: values for path, values in files.items() if is_twist_mux(values)}
    given = [each for path in files if path not in muxes for each in from_file(path)]
    last: dict[str, object] = {}
    for key, value, *_ in (*given, *typed):
        last |= value if isinstance(value, dict) else {key.rpartition(".")[2]: value}
    if muxes:
        namespace = str(last["namespace"]) if last.get("namespace") else None
        mux, where = read_twist_mux(muxes, namespace), f"{', '.join(map(str, muxes))}: "
        read = [Given(f"constants.{key}", each, where) for key, each in mux.model_dump().items()]
        if mux.file.use_sim_time is not None:
            read.append(Given("hardware.use_sim_time", mux.file.use_sim_time, where))
        given = [each._replace(source=Source.FILE) for each in read] + given
    learns = last.get("reorder") and not last.get("shadow")
    return [Given("learn", "structure" if learns else "none"), *given]


def read_controller(paths: Sequence[Path], namespace: str | None = None) -> PolicyFile:
    """Read one policy file or run's folder, or any number of twist_mux files.

    The namespace picks a mux from files that set several.
    """
    contents = {file: read_mapping(file) for file in map(policy_path, paths)}
    for file, values in contents.items():
        if not is_twist_mux(values):
            if len(contents) > 1:
                raise InputError(f"{file}: is no twist_mux file, and only those can be joined")
            if namespace is not None:
                raise InputError(f"{file}: is no twist_mux file, so --namespace has no effect")
            return inspect_policy(values, f"{file}: ", file)
    return MuxFile.of(read_twist_mux(contents, namespace))
