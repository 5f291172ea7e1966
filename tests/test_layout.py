"""A built-in robot is one folder and one registration, and the rest of hbrl names none."""

import re
import shutil
import subprocess
import sys

import pytest

from task_files import CHECKOUT, UNCOMPILED, rover

SOURCE = CHECKOUT / "src/hbrl"
IMPORT_ALL = """
import importlib, pkgutil, hbrl
for each in pkgutil.walk_packages(hbrl.__path__, "hbrl."):
    if not each.name.endswith(("__main__", "launch.description")):
        importlib.import_module(each.name)
"""


def test_the_rest_works_with_every_robot_deleted(tmp_path):
    source = shutil.copytree(SOURCE, tmp_path / "src/hbrl", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copytree(CHECKOUT / "config", tmp_path / "config")
    text = (source / "registry.py").read_text()
    for robot in ("lifts", "camera", "mobile"):
        shutil.rmtree(source / "robots" / robot)
        text, count = re.subn(rf'(?s)    Package\(\s+"hbrl.robots.{robot}".*?\n    \),\n', "", text)
        assert count == 1
    (source / "registry.py").write_text(text)
    task = rover(UNCOMPILED, ("ticks=100", "ticks=5"), path=tmp_path / "rover.py")
    for command in (["-c", IMPORT_ALL], ["-m", "hbrl", "up", task, "episodes:=2", "out:=../run"]):
        subprocess.run([sys.executable, *command], cwd=source.parent, check=True)
    assert (tmp_path / "run/policy.yaml").is_file()


@pytest.mark.parametrize("package", ["ros", "gazebo", "runs", "reports", "bags", "reproduce"])
def test_a_shared_package_names_no_robot(package):
    named = re.compile(r"lifting|\blifts?\b|trails|camera.robot|mobile", re.IGNORECASE)
    files = (SOURCE / package).rglob("*.py")
    assert not [file.name for file in files if named.search(file.read_text())]
