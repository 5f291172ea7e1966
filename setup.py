"""What colcon needs. Everything else is in pyproject.toml.

colcon cannot parse a `requires-python` given there, and with --symlink-install it builds in a
folder that has no pyproject.toml at all.
"""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup

SHARED_FOLDERS = ("launch", "worlds", "models", "config", "examples")

setup(
    name="hbrl",
    version=ElementTree.parse("package.xml").findtext("version"),
    python_requires=">=3.11",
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
