"""The files that `hbrl new` writes."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from hbrl.core.errors import InputError, unknown
from hbrl.core.places import at_home, share_folder
from hbrl.registry import gathered
from hbrl.tasks import TASKS

TEMPLATE = "config/tasks/rover.py"
EXAMPLES = {"forager": "examples/forager/forager.py", "mountain-car": "examples/mountain_car.py"}
MODULES = {name: at.removesuffix(":TASK") for name, at in TASKS.items() if at.endswith(":TASK")}
"""The built-in tasks whose module is also a whole task file."""
ON_MAPS = gathered("starters")
_IMPORT = re.compile(r"from hbrl\.[\w.]+ import (.*)\n")


def write_starter(name: str, origin: str | None, map_file: Path | None = None) -> Path:
    """Write `NAME.py`, from the template, an example or a built-in task. Nothing is overwritten."""
    path = Path(f"{name.removesuffix('.py')}.py")
    if not re.fullmatch(r"\w[\w -]*\.py", path.name):
        raise InputError(f"NAME: should be letters, digits, _ and -, not {name!r:.60}")
    if path.stem in {*sys.stdlib_module_names, "hbrl"}:
        raise InputError(f"NAME: {path} would hide Python's module {path.stem}; choose another")
    if origin in ON_MAPS:
        source = resolve_name(ON_MAPS[origin])(path, map_file and at_home(map_file))
    elif map_file:
        raise InputError(f"--map: needs --from {' or '.join(ON_MAPS)}")
    else:
        source = _source(origin)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise InputError(f"{path}: exists, and is never overwritten; choose a new name") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return path


def _source(origin: str | None) -> str:
    if origin is None or origin in EXAMPLES:
        return (share_folder() / EXAMPLES.get(origin or "", TEMPLATE)).read_text(encoding="utf-8")
    if origin not in MODULES or not (module := find_spec(MODULES[origin])):
        raise InputError(f"--from: {unknown('task', origin, [*ON_MAPS, *MODULES, *EXAMPLES])}")
    source = Path(str(module.origin)).read_text(encoding="utf-8")
    # Such a module imports only names that `hbrl` itself has too.
    names = sorted(", ".join(_IMPORT.findall(source)).split(", "))
    imports = re.sub(f"(?:{_IMPORT.pattern})+", f"from hbrl import {', '.join(names)}\n", source)
    return imports.replace(f'    name="{origin}",\n', "")
