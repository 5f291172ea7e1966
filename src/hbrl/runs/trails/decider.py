"""The arbiter's part of a life: a child's actor, or an adult over the macro actions."""

from collections.abc import Mapping
from typing import Any

from hbrl.core.arrays import Floats
from hbrl.runs.online import Decider
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.life_file import unpack_state
from hbrl.runs.trails.rows import decision_row, inputs_in
from hbrl.runs.trails.schedule import CHILD


class MacroDecider(Decider):
    """Acts with the child's macro actions and the adult's weights, in cycles of `dt` seconds."""

    def __init__(self, life: Life, dt: float) -> None:
        self._life, self._schedule, self._dt = life, life.schedule, dt
        self._macro_actions, self._adult = life.macro_actions(), life.adult()
        self._children = [life.child(k) for k in range(life.floor.trails)]
        self._adopted: dict[str, str] = {}

    def adopt(self, learner: str, part: Mapping[str, Any]) -> None:
        """Take new macro actions, a new adult, or both. Most offers change nothing."""
        news = {key: text for key, text in part.items() if text != self._adopted.get(key)}
        self._adopted |= news
        if "macro_actions" in news:
            self._macro_actions = unpack_state(self._macro_actions, news["macro_actions"])
        if "kind" in news:
            self._adult = self._life.new_adult(news["kind"])
        if "weights" in news:
            self._adult.weights = unpack_state(self._adult.weights, news["weights"])

    def decide(self, episode: int, tick: int, observations: Floats) -> Floats:
        """Return the decision, whose controller is the macro action that acts."""
        period = self._schedule[episode]
        x, cycle = inputs_in(observations, len(self._children)), period.cycle + tick
        if period.stage == CHILD:
            child = self._children[period.trail]
            child.weights.actor[:] = self._macro_actions[period.trail]
            return decision_row(period.trail, child.act(x, cycle), self._dt)
        self._adult.weights.repertoire[:-1] = self._macro_actions
        decision = self._adult.act(x, cycle)
        return decision_row(decision.macro.item(), decision, self._dt)
