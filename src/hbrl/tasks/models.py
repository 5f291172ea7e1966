"""The files that make up a robot's model or world, and how they name each other."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

REFERENCE = re.compile(r"""(?<=filename=["'])[^"'<>]+|(?<=<uri>)[^<>]+""")
"""How SDF, URDF and xacro name another file."""
TEXTS = (".sdf", ".urdf", ".xacro", ".world")


def locate(reference: str, folder: Path) -> Path | None:
    """Find the file or the model's folder that a file in `folder` names, if it exists.

    `package://NAME/...` and `model://NAME/...` are looked for around that folder, as in a checkout
    that was never built, and then where ROS and Gazebo would look.
    """
    scheme, _, rest = reference.strip().rpartition("://")
    roots = [folder]
    if scheme in ("package", "model"):
        roots = [each / inner for each in (folder, *folder.parents) for inner in ("", "models")]
        roots += _listed("GZ_SIM_RESOURCE_PATH")
        roots += [prefix / "share" for prefix in _listed("AMENT_PREFIX_PATH")]
    elif scheme not in ("", "file"):
        return None
    return next((root / rest for root in roots if os.path.exists(root / rest)), None)  # noqa: PTH110


def read_within(path: Path, folder: Path) -> None:
    """Read a model and all that it names, as far as they lie in a task's folder.

    A run keeps what its task has read while it was loaded. Files elsewhere are used where they are.
    """
    waiting, seen = [path], set()
    while waiting:
        file = Path(os.path.normpath(waiting.pop()))
        if file in seen or not (file.is_relative_to(folder) and file.exists()):
            continue
        seen.add(file)
        waiting += file.iterdir() if file.is_dir() else _named_by(file)


def _named_by(file: Path) -> Iterator[Path]:
    content = file.read_bytes()
    for reference in REFERENCE.findall(content.decode(errors="replace") * (file.suffix in TEXTS)):
        if (found := locate(reference, file.parent)) and found not in file.parents:
            yield found


def _listed(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(":") if each]
