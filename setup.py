"""What colcon needs. Everything else is in pyproject.toml.

colcon cannot parse a `requires-python` given there, and with --symlink-install it builds in a
folder that has no pyproject.toml at all.
"""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup
from setuptools.command.install import install

SHARED_FOLDERS = ("launch", "worlds", "models", "config", "examples")


class Install(install):
    """Note where the checkout is, so that `ros2 launch` finds the .conda/ that is built there."""

    def run(self):
        super().run()
        if "install" in self.distribution.commands:  # as under colcon; a wheel may go anywhere
            Path(self.install_data, "share/hbrl/checkout").write_bytes(bytes(Path.cwd()))


setup(
    name="hbrl",
    version=ElementTree.parse("package.xml").findtext("version"),
    python_requires=">=3.11",
    cmdclass={"install": Install},
    entry_points={"console_scripts": ["hbrl = hbrl.cli.main:main"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/hbrl"]),
        ("share/hbrl", ["package.xml"]),
        *(
            (f"share/hbrl/{path.parent}", [str(path)])
            for folder in SHARED_FOLDERS
            for path in sorted(Path(folder).rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        ),
    ],
)
