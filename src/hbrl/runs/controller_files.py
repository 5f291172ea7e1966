"""Read a controller from a policy, or from the files of a twist_mux."""

from collections.abc import Sequence
from pathlib import Path

from hbrl.core.errors import InputError
from hbrl.runs.families import inspect_policy, policy_path
from hbrl.runs.mux.policy_file import MuxFile
from hbrl.runs.mux.twist_mux_file import is_twist_mux, read_twist_mux
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.yaml_file import read_mapping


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
