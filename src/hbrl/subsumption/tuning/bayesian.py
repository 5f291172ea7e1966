"""`bayesian`: Bayesian optimization of the structure and the numbers, from the user's design."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.packing import pack, unpack
from hbrl.core.randomness import LEARNING
from hbrl.subsumption.optimizer import Design, Optimizer, SearchSpace
from hbrl.subsumption.trials import Outcomes, Trials, rows_of
from hbrl.subsumption.tuning.designs import Designs
from hbrl.subsumption.tuning.model import VARIANCES, Data, Model, knob


class Bayesian(Optimizer):
    """Fits a model to the designs that have run, and tries the best of draws from it."""

    name = "bayesian"

    def __init__(self, space: SearchSpace, options: Any) -> None:
        super().__init__(space, options)
        self._designs = Designs(space)
        self._spent = 0
        columns = [("design", float, self._designs.start.shape[1:]), ("reward", float)]
        self._history = np.zeros(0, [*columns, ("round", np.int64), ("starts", np.int64)])
        pairs = (len(space.task.behaviors) + 1) ** 2
        self._fitted = np.zeros(VARIANCES + self._designs.numbers + pairs)
        self._model: Model

    def ask(self) -> Trials:
        """Return the next round."""
        count, starts = self._round_size()
        rows = self._proposals(count) if self._spent else self._designs.start
        return self._designs.trials(rows, self._spent + np.arange(starts))

    def tell(self, trials: Trials, outcomes: Outcomes) -> None:
        """Add a round to the history, and fit the model again."""
        count = int(np.count_nonzero(trials.starts == trials.starts[0]))
        rewards = outcomes.reward.reshape(-1, count).mean(axis=0)
        new = np.zeros(count, self._history.dtype)
        new["design"] = self._designs.of(rows_of(trials, slice(count)))
        new["reward"] = rewards - np.quantile(rewards, knob("q", 0.7))
        new["round"] = self._history["round"].max(initial=0) + 1
        new["starts"] = len(trials.starts) // count
        self._history = np.concatenate([self._history, new])[-knob("W", 192) :]
        self._spent += len(trials.starts)
        self._designs.orders.observe(outcomes)
        self._fit(knob("steps", 2))

    def best(self) -> Design:
        """Return the best design that has run."""
        if not self._spent:
            return self.space.start
        values = self._model.mean(self._features) - self._price(self._features)
        return self._designs.design(self._history["design"][values.argmax()])

    def untested(self) -> Sequence[int]:
        """Return the start's layers that have never been active."""
        return self._designs.orders.untested()

    def state(self) -> dict[str, Any]:
        """Return the history, the model's parameters, and what the logs have shown."""
        return self._designs.orders.state() | {
            "spent": self._spent,
            "designs": len(self._history),
            "history": pack(self._history),
            "fitted": pack(self._fitted),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._designs.orders.restore(state)
        self._spent = int(state["spent"])
        self._history = unpack(state["history"], np.zeros(state["designs"], self._history.dtype))
        self._fitted = unpack(state["fitted"], self._fitted)
        if self._spent:
            self._fit(0)

    def _round_size(self) -> tuple[int, int]:
        episodes, most = self.space.episodes, knob("batch", 16)
        left, progress = max(1, episodes - self._spent), self._spent / max(1, episodes)
        size = max(4.5, episodes**0.7 / knob("R", 6))
        if size > most:
            growth = knob("grow", 0.7)
            size = max(most, size * math.sqrt((1 - growth) ** 2 + 4 * growth * progress))
        size = left if left < 1.5 * size else size
        starts = max(1, math.ceil(size / most - 0.25))
        return int(size // starts), starts

    def _proposals(self, count: int) -> Floats:
        random = np.random.default_rng([self.space.seed, LEARNING, self._spent])
        progress, brood = min(1.0, self._spent / self.space.episodes), knob("m", 16)
        boldness = np.full(count, knob("tau0", 1.3) * (1 - progress) + knob("tau1", 0.8) * progress)
        boldness[0] = 0.0
        draws = self._model.draws(random, boldness)
        values = draws(self._features) - self._price(self._features)[:, None]
        rows = self._history["design"][values.argmax(axis=0)]
        owners = np.concatenate([np.arange(count), np.repeat(np.arange(count), brood)])
        may = np.repeat(np.arange(count) % knob("every", 3) == 0, brood)
        for _ in range(knob("stages", 3)):
            rows = np.vstack(
                [rows, self._designs.varied(np.repeat(rows, brood, axis=0), may, random)]
            )
            features = self._designs.features(rows)
            values = draws(features) - self._price(features)[:, None]
            values[:, 1:][owners[:, None] != np.arange(1, count)] = -np.inf
            rows = rows[values.argmax(axis=0)]
        if knob("cen", 1) and count > 5:
            rows[1] = self._consensus()
        return rows

    def _consensus(self) -> Floats:
        values = self._model.mean(self._features)
        count = max(2, len(values) // knob("top", 8))
        return self._designs.blend(self._history["design"][np.argsort(-values)[:count]])

    def _price(self, features: Floats) -> Floats:
        price: Floats = knob("lam", 0.003) * ((features != 0) @ self._costs)
        return price

    def _fit(self, steps: int) -> None:
        history, numbers = self._history, self._designs.numbers
        first, second = self._designs.orders.pairs
        end = len(self.space.task.behaviors)
        self._features = self._designs.features(history["design"])
        self._costs = np.concatenate([np.ones(numbers), np.where(second == end, 1.0, 0.2)])
        spans = np.concatenate([np.ones(numbers), np.full(len(first), knob("sb", 0.1))])
        gaps = np.abs(history["reward"])
        scale = knob("c", 4.0) * (np.quantile(gaps, 0.7) or gaps.mean() or 1.0)
        rewards = np.arcsinh(history["reward"] / scale)
        rewards /= rewards.std() or 1.0
        data = Data(self._features, rewards, history["round"], history["starts"])
        own = np.arange(VARIANCES + numbers)
        used = np.concatenate([own, len(own) + first * (end + 1) + second])
        relevances = [knob("wn", 15) / max(numbers, 1)] * numbers + [knob("ws", 0.2)] * len(first)
        centre = np.log([1.0, 0.1, knob("n0", 0.1), 0.03, *relevances])
        spread = np.array([1.0, knob("sv", 4.0), 4.0, 4.0] + [knob("var", 3.0)] * len(relevances))
        rates = np.full(len(used), knob("rate", 0.5))
        rates[:VARIANCES] = np.array([2, 2, 1, 1]) / (1 + len(history) / 12)
        for _ in range(steps):
            slope = Model(data, centre + self._fitted[used], spans).gradient()
            self._fitted[used] += np.clip(rates * (slope - self._fitted[used] / spread), -0.6, 0.6)
        self._model = Model(data, centre + self._fitted[used], spans)
