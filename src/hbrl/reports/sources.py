"""A bag that a user names, which may hold a run of hbrl, or only a robot's own topics."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hbrl.bags.files import bag_files, list_topics
from hbrl.bags.messages import ROWS
from hbrl.bags.topics import DECISIONS
from hbrl.core.errors import InputError
from hbrl.reports.run_bag import RunBag
from hbrl.runs import resolving
from hbrl.runs.folder import RunFolder
from hbrl.runs.resolving import Given


def for_any_backend(given: Iterable[Given]) -> list[Given]:
    """Let typed settings name a robot's topics, as a file may, though no run is on hardware."""
    typed, file = resolving.Source.TYPED, resolving.Source.FILE
    return [each._replace(source=file) if each.source is typed else each for each in given]


class Source:
    """A bag, with what it says of itself.

    Args:
        path: A bag's folder, one of its files, or a run's folder.
        namespace: The robot's or the run's. None takes the one that is found.

    Attributes:
        run: The run of hbrl in it, if it holds one.
        settings: That run's, as plain data. They are anyone's word, so no task is loaded on it.
        notes: What the user should know of the bag, once it has been read.
    """

    def __init__(self, path: Path, namespace: str | None = None) -> None:
        if RunFolder(path).settings.is_file() and not bag_files(path):
            raise InputError(f"{path}: is a run that kept no bag, as those of `hbrl train` do not")
        self.path, self.namespace = path, namespace
        self.notes: list[str] = []
        self.run: RunBag | None = None
        self.settings: dict[str, Any] = {}
        topics = list_topics(path, self.note).items()
        if any(name.endswith(f"/{DECISIONS}") and kind == ROWS for name, kind in topics):
            with suppress(InputError):  # another program's topic
                self.run = RunBag(path, namespace)
        if self.run:
            self.run.notes = self.notes
            self.settings, self.namespace = self.run.settings(), self.run.prefix

    def note(self, sentence: str) -> None:
        """Add a note, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def section(self, name: str) -> dict[str, Any]:
        """Return a section of the run's settings, or nothing."""
        values = self.settings.get(name)
        return values if isinstance(values, dict) else {}

    @property
    def constants(self) -> dict[str, Any]:
        """The run's constants, if they were recorded."""
        return self.section("constants")

    @property
    def on_hardware(self) -> bool:
        """Whether its run was on real robots."""
        return self.section("launch").get("backend") == "hardware"
