"""Build .conda/ from environment.yml, on a machine that has no conda.

Runs on the system's Python (3.10 or later). The solver, py-rattler, is installed in a temporary
folder for the length of the build.
"""

import asyncio
import fcntl
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / "environment.yml"
PREFIX = CHECKOUT / ".conda"
STAMP = PREFIX / "built"
BUILD_TOOLS = ("py-rattler==0.30.0", "pyyaml==6.0.5")

ACTIVATE = """\
# Source this file from sh, bash or zsh to work in hbrl's environment.
export CONDA_PREFIX={prefix}
export PATH="${{CONDA_PREFIX%/*}}/tools/bin:$CONDA_PREFIX/bin:$PATH"
_models="${{CONDA_PREFIX%/*}}/models"
export GZ_SIM_RESOURCE_PATH="$_models${{GZ_SIM_RESOURCE_PATH:+:$GZ_SIM_RESOURCE_PATH}}"
export SDF_PATH="$_models${{SDF_PATH:+:$SDF_PATH}}"
export AMENT_PREFIX_PATH="$CONDA_PREFIX${{AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}}"
export AMENT_PREFIX_PATH="$CONDA_PREFIX/checkout:$AMENT_PREFIX_PATH"
export PYTHONNOUSERSITE=1
for _hook in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$_hook"; done
unset _hook _models
"""


def wanted_stamp() -> str:
    """Return the folder and a digest of the inputs: a conda environment cannot be moved."""
    inputs = ENVIRONMENT.read_bytes() + (CHECKOUT / "pyproject.toml").read_bytes()
    inputs += ACTIVATE.encode()
    return f"{PREFIX}\n{hashlib.sha256(inputs).hexdigest()}\n"


def load_build_tools(scratch: Path) -> None:
    """Make BUILD_TOOLS importable. Debian and Ubuntu split both pip and ensurepip from Python."""
    if importlib.util.find_spec("pip"):
        python = Path(sys.executable)
    elif importlib.util.find_spec("ensurepip"):
        venv.create(scratch / "venv", with_pip=True)
        python = scratch / "venv/bin/python"
    else:
        sys.exit(f"{sys.executable} has neither pip nor ensurepip; run: apt install python3-venv")
    pip_install(python, "--target", str(scratch / "tools"), *BUILD_TOOLS)
    sys.path.insert(0, str(scratch / "tools"))


def pip_install(python: Path, *arguments: str) -> None:
    command = [python, "-s", "-m", "pip", "install", "--quiet", "--no-warn-script-location"]
    variables = os.environ | {"PIP_ROOT_USER_ACTION": "ignore"}  # older pips refuse the option
    if subprocess.run([*command, *arguments], cwd=CHECKOUT, env=variables, check=False).returncode:
        sys.exit("pip failed, as it says above; the environment is not finished")


async def install_packages(reuse: bool) -> None:
    """Install what environment.yml lists, over the present environment if `reuse`."""
    import rattler
    import yaml

    environment = yaml.safe_load(ENVIRONMENT.read_text())
    *conda_specs, pip_part = environment["dependencies"]
    records = await rattler.solve(
        environment["channels"], conda_specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    # From here until the stamp is back, an interruption leaves a folder that cannot be trusted.
    STAMP.unlink(missing_ok=True)
    if not reuse and PREFIX.exists():
        shutil.rmtree(PREFIX)
    print(f"Installing {len(records)} conda packages", flush=True)
    await rattler.install(records, PREFIX, execute_link_scripts=False, show_progress=False)
    print("Installing ROS 2, hbrl and its Python dependencies", flush=True)
    pip_install(PREFIX / "bin/python", *pip_part["pip"])


def index_checkout() -> None:
    """Make an ament prefix through which `ros2 launch hbrl` finds the checkout's launch files."""
    share = PREFIX / "checkout/share"
    marker = share / "ament_index/resource_index/packages/hbrl"
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.touch()
    (share / "hbrl").unlink(missing_ok=True)
    (share / "hbrl").symlink_to(CHECKOUT / "launch")


def main() -> None:
    with ENVIRONMENT.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a second `make` waits for the first one's build
        wanted = wanted_stamp()
        built = STAMP.read_text() if STAMP.exists() else ""
        if built == wanted:
            return
        print(f"Building {PREFIX} from {ENVIRONMENT.name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            load_build_tools(Path(scratch))
            asyncio.run(install_packages(reuse=built.startswith(f"{PREFIX}\n")))
        index_checkout()
        (PREFIX / "activate").write_text(ACTIVATE.format(prefix=shlex.quote(str(PREFIX))))
        STAMP.write_text(wanted)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("interrupted; run `make env` again")
    except Exception as error:  # noqa: BLE001 (py-rattler's errors share no base class)
        sys.exit(f"cannot build {PREFIX}: {type(error).__name__}: {error}")
