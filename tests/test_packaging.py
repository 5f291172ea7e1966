"""The package installs whole, and its descriptions for pip, ROS and conda agree."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement
from ruamel.yaml import YAML

CHECKOUT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
MANIFEST = ElementTree.parse(CHECKOUT / "package.xml")
SHARED_FOLDERS = ("launch", "worlds", "models", "config", "examples")


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, with a nested data file that no list could have named."""
    copy = tmp_path_factory.mktemp("source")
    for path in CHECKOUT.iterdir():
        if path.name in ("src", "resource", *SHARED_FOLDERS):
            shutil.copytree(path, copy / path.name, ignore=shutil.ignore_patterns("*.egg-info"))
        elif path.is_file():
            shutil.copy(path, copy)
    (copy / "models/new/meshes").mkdir(parents=True)
    (copy / "models/new/meshes/a part.stl").write_text("solid")
    return copy


@pytest.fixture(scope="module")
def prefix(source, tmp_path_factory):
    """Where pip has installed a wheel that it built from the sdist."""
    build = "from setuptools.build_meta import build_sdist; build_sdist('dist')"
    output_of(sys.executable, "-c", build, cwd=source)
    (sdist,) = (source / "dist").iterdir()
    prefix = tmp_path_factory.mktemp("prefix")
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
    # Without --ignore-installed, pip would uninstall the hbrl that is being tested.
    beside = ("--ignore-installed", "--prefix", prefix)
    output_of(sys.executable, "-m", "pip", "install", *offline, *beside, sdist)
    return prefix


def test_an_install_is_whole_and_finds_its_own_data(source, prefix):
    (package,) = prefix.glob("lib*/python*/site-packages/hbrl")
    assert files_in(package) == files_in(source / "src/hbrl")
    for folder in SHARED_FOLDERS:
        assert files_in(prefix / "share/hbrl" / folder) == files_in(source / folder)
    assert (prefix / "share/ament_index/resource_index/packages/hbrl").is_file()
    assert (package.parent / f"hbrl-{MANIFEST.findtext('version')}.dist-info").is_dir()
    assert os.access(prefix / "bin/hbrl", os.X_OK)

    ask = "from hbrl.core.places import share_folder; print(share_folder())"
    found = output_of(sys.executable, "-c", ask, env=os.environ | {"PYTHONPATH": package.parent})
    assert found.strip() == str(prefix / "share/hbrl")
    assert not (prefix / "share/hbrl/checkout").exists()


def test_a_build_as_by_colcon_knows_its_checkout(source, tmp_path):
    build = ("build", "--build-base", tmp_path / "build")
    install = ("install", "--no-compile", "--root", tmp_path, "--prefix", "/install")
    output_of(sys.executable, "setup.py", *build, *install, cwd=source)
    (package,) = tmp_path.glob("install/lib*/python*/site-packages/hbrl")
    ask = "from hbrl.core.places import checkout; print(checkout())"
    found = output_of(sys.executable, "-c", ask, env=os.environ | {"PYTHONPATH": package.parent})
    assert found.strip() == str(source)


@pytest.mark.parametrize("field", ["name", "description"])
def test_ros_and_pip_describe_the_same_package(field):
    assert MANIFEST.findtext(field) == PROJECT[field]


def test_ros_is_told_of_each_of_its_packages_that_the_nodes_import():
    imports = re.compile(r"^(?:from|import) (rclpy|launch\w*|\w+_(?:msgs|srvs|interfaces))\b", re.M)
    sources = (CHECKOUT / "src/hbrl/ros").rglob("*.py")
    imported = {name for path in sources for name in imports.findall(path.read_text())}
    assert {"rclpy", "std_srvs"} < imported <= {key.text for key in MANIFEST.iter("exec_depend")}


def test_the_environment_pins_every_requirement_within_its_bounds():
    *conda_part, pip_part = YAML().load(CHECKOUT / "environment.yml")["dependencies"]
    specs = [*conda_part, *pip_part["pip"]]
    pins = dict(re.findall(r"^([\w.-]+)(?:\[\w+\])?==?([\d.]+)$", "\n".join(specs), re.MULTILINE))
    extras = PROJECT["optional-dependencies"]
    for requirement in map(Requirement, PROJECT["dependencies"] + extras["ros"] + extras["dev"]):
        assert pins[requirement.name] in requirement.specifier, requirement


def test_numba_is_capped_at_the_minor_version_that_is_tested():
    (numba,) = (each for each in map(Requirement, PROJECT["dependencies"]) if each.name == "numba")
    pin = re.search(r"numba==(\d+)\.(\d+)", (CHECKOUT / "environment.yml").read_text())
    cap = f"{pin[1]}.{int(pin[2]) + 1}"
    assert f"<{cap}" in map(str, numba.specifier)
    (key,) = (each for each in MANIFEST.iter("exec_depend") if each.text == "python3-numba")
    assert key.get("version_lt") == cap


def test_make_ignores_a_sourced_ros_and_conda():
    sourced = {
        "PATH": "/opt/ros/jazzy/bin:/my conda/bin:/my tools:/usr/bin:/bin",
        "AMENT_PREFIX_PATH": "/opt/ros/jazzy:/usr",
        "CONDA_PREFIX": "/my conda",
        "PYTHONPATH": "/opt/ros/jazzy/lib/python3.12/site-packages",
        "LD_LIBRARY_PATH": "/opt/ros/jazzy/lib",
        "GZ_CONFIG_PATH": "/opt/ros/jazzy/share/gz",
        "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp",
        "ROS_DOMAIN_ID": "7",
        "_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1",
        "DISPLAY": ":5",
    }
    lines = output_of(CHECKOUT / "tools/isolated", "env", env=sourced).splitlines()
    left = {line for line in lines if line.partition("=")[0] in sourced}
    assert left == {"PATH=/my tools:/usr/bin:/bin", "DISPLAY=:5"}
