"""The ways to run a mux, by the value of `learn`."""

from collections.abc import Mapping
from typing import Any, NoReturn

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Positive, Schema
from hbrl.runs.families import Family
from hbrl.runs.mux.online import MuxOnline
from hbrl.runs.mux.policy_file import MuxFile
from hbrl.runs.mux.student import MARKOV
from hbrl.runs.settings import Section, Settings
from hbrl.runs.subsumption.learning import Episodes
from hbrl.runs.training import Map, Training
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.race import Race
from hbrl.tasks.mux.constants import MuxConstants
from hbrl.tasks.mux.task import no_twin


class _RaceOptions(Race.Options):
    evidence: Positive = 0.7
    """Below the twin's, since windows are few and each challenger must match the leader's count."""


class MuxSettings(Settings):
    """The settings of a mux's run."""

    windows: Episodes = 50
    """How many windows to learn from and to test the result in, before going on with an order."""
    episodes: Episodes | None = None
    """In place of `windows`: how many to run before the launch ends."""
    learner: str = MARKOV
    options: Section

    def without_effect(self) -> dict[str, str]:
        """Name what only learning reads, and `windows` where `episodes` takes its place."""
        idle = {} if self.episodes is None else {"windows": "episodes"}
        if self.learn == "none":
            idle |= dict.fromkeys(("windows", "learner", "options"), "learn")
        return super().without_effect() | idle

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the chosen learner's options."""
        name = values.get("learner", MARKOV)
        if name == MARKOV:
            return {"options": Schema}
        if not isinstance(name, str) or name not in SEARCHES:
            raise InputError(f"learner: {unknown('learner', name, [MARKOV, *SEARCHES])}")
        options = SEARCHES[name].Options
        return {"options": _RaceOptions if options is Race.Options else options}


class MuxRun(Training):
    """Exists only over ROS, so all that the twin's training asks of it is refused."""

    Settings = MuxSettings
    unit = "window"

    def __init__(self, settings: MuxSettings) -> None:
        if settings.launch is None:
            no_twin()
        mux = MuxConstants.read(settings.constants)
        mux.check()
        if settings.learn != "none" and not mux.bands():
            raise InputError(
                "reorder: should list two or more inputs that have no lock or other input between"
                f" them; the order is {', '.join(name for name, _, _ in mux.layers())}"
            )
        start = mux.reordered((settings.policy or {}).get("structure", ()))
        self._online = MuxOnline(start, settings)

    def online(self) -> MuxOnline:
        """Return the parts that the nodes play."""
        return self._online

    def policy(self) -> MuxFile:
        """Return the order that the run starts from."""
        return self._online.policy({})

    def advance(self, step: int, spread: Map) -> NoReturn:
        """Refuse."""
        no_twin()

    def state(self) -> NoReturn:
        """Refuse."""
        no_twin()

    def restore(self, state: dict[str, Any]) -> NoReturn:
        """Refuse."""
        no_twin()


FAMILY = Family(MuxFile, {"none": MuxRun, "structure": MuxRun}, lambda _task: MuxConstants())
