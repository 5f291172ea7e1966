"""What an ament package installs under share/. Everything else is in pyproject.toml."""

from pathlib import Path

from setuptools import setup

SHARED_FOLDERS = ("launch", "worlds", "models", "config")

setup(
    # Given in pyproject.toml, this becomes an object that colcon fails to parse.
    python_requires=">=3.11",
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
