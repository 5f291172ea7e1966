"""`bayesian`: Bayesian optimization of the structure and the numbers, from the user's design.

Each round runs up to 16 designs from the same fresh starts. A model of the reward is then fitted to
the latest designs, and it proposes the next round's by Thompson sampling: each one is the best that
a short hill-climb finds on a function that is drawn from the posterior. The model measures the
noise and what each change matters, so there is no step size to set.

If there are few behaviors to order, the run opens with rounds that change only the structure, since
the large effects of careless numbers would hide the small ones of the order.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hbrl.core.arrays import Floats
from hbrl.core.packing import pack, unpack
from hbrl.core.randomness import LEARNING
from hbrl.core.schema import Positive, Schema, Whole
from hbrl.subsumption.optimizer import Design, Optimizer, SearchSpace
from hbrl.subsumption.trials import Outcomes, Trials, rows_of
from hbrl.subsumption.tuning.designs import Designs
from hbrl.subsumption.tuning.model import EXPECTED, Data, Model, Prior, on_one_thread
from hbrl.subsumption.tuning.rewards import fined, gaps_of, tamed

FEWEST_DESIGNS, MOST_DESIGNS = 4.5, 16
"""In a round, on average."""
GROWTH = 0.7
"""Large rounds grow from 1 - GROWTH to 1 + GROWTH times their mean size, as the gaps get finer."""
BOLDNESS = (1.3, 0.8)
"""By how much the draws' deviations from the mean are scaled, at the run's start and at its end."""
CLIMB, BROOD = 3, 16
"""A climb's steps, and the changes that each step chooses from."""
REORDERING, NOISY_REORDERING = 3, 5
"""One climb in this many may move layers. Moves often fail, and then hide what the numbers did,
which costs most where it takes many noisy rewards to tell."""
ELITE = 1 / 8
"""The share of the remembered designs that the result is a blend of."""
PRICE = 0.002
"""What a change from the start must earn, in standard deviations of the remembered rewards."""
NUMBERS_PRICE, DEAREST = 20.0, 0.05
"""To beat the opening's result, the numbers together must also earn NUMBERS_PRICE/episodes, and
each one at most DEAREST, since in a short run a small gain is mostly luck."""
FEW_BEHAVIORS, OPENING, LONGEST_OPENING = 7, 10, 0.4
"""With up to FEW_BEHAVIORS to order, the opening has OPENING episodes for each, and at most this
share of the run. More could not be settled, and would lose layers that only need other numbers."""
SHUFFLED_ROUNDS = 2
"""How many rounds of the opening try random orders."""
NEIGHBORS, SHUFFLES, STALENESS = 24, 8, 0.5
"""A design that repeats another gives way to the best of this many moved and random orders. Each
time that such an order has run counts against it by STALENESS."""
FITTING_STEPS = 2
NUMBERS_RELEVANCE, PAIR_RELEVANCE = 15.0, 0.2
"""What the model expects of all the numbers together, and of each pair of behaviors."""
NUMBER_FALL, PAIR_FALL = 0.3, 0.03


def round_size(episodes: int, spent: int, rounds: int | None = None) -> tuple[int, int]:
    """Return how many designs the next round has, and from how many starts each one runs.

    Args:
        episodes: The budget N. The last round takes all that is left of it.
        spent: How much of it is gone.
        rounds: About how many rounds it is cut into; by default 10·N^0.2.
    """
    size = max(FEWEST_DESIGNS, episodes / (rounds or 10 * episodes**0.2))
    if size > MOST_DESIGNS:
        growth = math.sqrt((1 - GROWTH) ** 2 + 4 * GROWTH * spent / episodes)
        size = max(MOST_DESIGNS, size * growth)
    left = max(1, episodes - spent)
    size = left if left < 1.5 * size else size
    starts = max(1, math.ceil(size / MOST_DESIGNS - 0.25))
    return int(size // starts), starts


class Bayesian(Optimizer):
    """Fits a Gaussian process to the designs that have run, and tries the best of its draws."""

    name = "bayesian"

    class Options(Schema):
        """How it trades the time that it takes to think against episodes."""

        rounds: Annotated[Whole, Field(ge=1, le=100_000)] | None = None
        """About how often the model is fitted. None takes 10·episodes^0.2."""
        memory: Annotated[Whole, Field(ge=32, le=2_000)] = 192
        """How many of the latest designs the model is fitted to."""
        exploration: Annotated[Positive, Field(le=10)] = 1.0
        """Scales how far the draws stray from the model's mean."""

    def __init__(self, space: SearchSpace, options: Options) -> None:
        super().__init__(space, options)
        self._designs = Designs(space)
        self._from_scratch = space.reorder and space.start.structure == space.pinned
        free = (len(space.task.behaviors) - len(space.pinned)) * space.reorder
        opening = min(OPENING * free, LONGEST_OPENING * space.episodes)
        self._opening = opening if free <= FEW_BEHAVIORS else 0
        """How many of the first episodes change only the structure."""
        self._spent = 0
        columns = [("design", float, self._designs.start.shape[1:]), ("gap", float)]
        self._history = np.zeros(0, [*columns, ("round", np.int64), ("starts", np.int64)])
        ranks = len(space.task.behaviors) + 1
        self._fitted = np.zeros(len(EXPECTED) + self._designs.numbers + ranks * ranks)
        """The model's parameters, with room for every pair of behaviors that may come to meet."""

    @on_one_thread
    def ask(self) -> Trials:
        """Return the next round. The first runs only the start, to learn who competes with whom."""
        count, starts = round_size(self.space.episodes, self._spent, self.options.rounds)
        random = np.random.default_rng([self.space.seed, LEARNING, self._spent])
        if self._from_scratch and not self._informed:
            rows = self._designs.shuffled(count, random)
        elif not self._spent:
            rows = self._designs.start.copy()
        else:
            rows = self._proposals(count, random)
            if self._spent < self._opening and self._history["round"][-1] <= SHUFFLED_ROUNDS:
                rows[1:] = self._designs.shuffled(count - 1, random)
            # Among many layers and numbers, a repeat teaches more than a blind move does.
            if self._opening or not (self.space.tune and self._designs.numbers):
                rows = self._without_repeats(rows, random)
        if self.space.task.measures:
            rows[-1:] = self._designs.start
        return self._designs.trials(rows, self._spent + np.arange(starts))

    @on_one_thread
    def tell(self, trials: Trials, outcomes: Outcomes) -> None:
        """Remember a round, and fit the model again."""
        count = int(np.count_nonzero(trials.starts == trials.starts[0]))
        starts = len(trials.starts) // count
        each = np.column_stack([outcomes.reward, outcomes.measures])
        means = each.reshape(starts, count, -1).mean(axis=0)
        new = np.zeros(count, self._history.dtype)
        new["design"] = self._designs.of(rows_of(trials, slice(count)))
        new["gap"] = gaps_of(fined(means[:, 0], means[:, 1:]))
        new["round"], new["starts"] = self._history["round"].max(initial=0) + 1, starts
        self._history = np.concatenate([self._history, new])[-self.options.memory :]
        self._spent += len(trials.starts)
        self._designs.orders.observe(outcomes)
        # Equal rewards would teach the model that there is nothing to find.
        self._fit(FITTING_STEPS if self._history["gap"].any() else 0)

    @on_one_thread
    def best(self) -> Design:
        """Return a blend of the best designs, without the changes that earn nothing."""
        if self._informed:
            return self._designs.design(self._simplified(self._favorite()))
        if self._from_scratch and self._spent:  # The empty start has not run, and these have.
            return self._designs.design(self._history["design"][0])
        return self.space.start

    def untested(self) -> Sequence[int]:
        """Return the start's layers that have never been active."""
        return self._designs.orders.untested()

    def state(self) -> dict[str, Any]:
        """Return the remembered designs, the model's parameters, and what the logs have shown."""
        return self._designs.orders.state() | {
            "spent": self._spent,
            "designs": len(self._history),
            "history": pack(self._history),
            "fitted": pack(self._fitted),
        }

    @on_one_thread
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._spent, designs = int(state["spent"]), int(state["designs"])
        if not min(self._spent, 1) <= designs <= min(self._spent, self.options.memory):
            raise ValueError(f"{designs} designs cannot come of {self._spent} episodes")
        self._designs.orders.restore(state)
        self._history = unpack(state["history"], np.zeros(designs, self._history.dtype))
        self._fitted = unpack(state["fitted"], self._fitted)
        if self._spent:
            self._fit(0)

    @property
    def _informed(self) -> bool:
        """Whether two designs have ever earned different rewards from one start."""
        return bool(self._fitted.any())

    def _proposals(self, count: int, random: np.random.Generator) -> Floats:
        """Climb each draw from its best remembered design. The first draw is the mean itself.

        The result so far runs too, so that the model learns of it if blending did harm.
        """
        progress = self._spent / self.space.episodes
        boldness = np.full(count, self.options.exploration * np.interp(progress, (0, 1), BOLDNESS))
        boldness[0] = 0.0
        draws = self._model.draws(random, boldness)
        rows: Floats = self._history["design"][self._worth(draws, self._features).argmax(axis=0)]
        climbs = np.arange(count)
        parents = np.repeat(climbs, BROOD)
        period = NOISY_REORDERING if self._model.noisy else REORDERING
        reorder = (parents % period == 0) | self._from_scratch
        # Only the mean may take what another climb has found, or they would all end alike.
        foreign = (np.concatenate([climbs, parents])[:, None] != climbs) & (climbs > 0)
        for _ in range(CLIMB):
            if self._spent < self._opening:
                brood = self._designs.reordered(rows[parents], random)
            else:
                brood = self._designs.varied(rows[parents], reorder, random)
            rows = np.vstack([rows, brood])
            worth = self._worth(draws, self._designs.features(rows))
            rows = rows[np.where(foreign, -np.inf, worth).argmax(axis=0)]
        if count > FEWEST_DESIGNS + 1:
            rows[1] = self._simplified(self._favorite()) if progress > 0.8 else self._favorite()
        return rows

    def _without_repeats(self, rows: Floats, random: np.random.Generator) -> Floats:
        """Replace each design that equals an earlier one by another order of the first.

        Once the model is sure, all its draws agree, and the search would stay where it is.
        """
        designs, pairs = self._designs, slice(self._designs.numbers, None)
        features = designs.features(rows)
        same = np.tril((features[:, None] == features).all(axis=2), -1)
        repeats = np.flatnonzero(same.any(axis=1))
        if not (len(repeats) and len(designs.orders.pairs[0])):
            return rows
        shuffles = SHUFFLES if self._opening else 0  # Of many layers, nearly all orders fail.
        moved = designs.reordered(np.tile(rows[0], (NEIGHBORS, 1)), random)
        others = np.vstack([moved, designs.shuffled(shuffles, random, rows[0])])
        theirs, distinct = np.unique(designs.features(others), axis=0, return_index=True)
        runs = (theirs[:, None, pairs] == self._features[:, pairs]).all(axis=2).sum(axis=1)
        worth = self._model.draws(random, np.ones(1))(theirs)[:, 0] - STALENESS * runs
        worth[(theirs == features[0]).all(axis=1)] = -np.inf
        best = distinct[np.argsort(-worth, kind="stable")[: len(repeats)]]
        rows[repeats[: len(best)]] = others[best]
        return rows

    def _favorite(self) -> Floats:
        """Blend the elite, whose luck then cancels, unless the blend is worse than their mean."""
        elite = self._best_designs(ELITE)
        blend = self._designs.blended(elite)
        rewards = self._model.mean(self._designs.features(np.vstack([blend, elite])))
        favorite: Floats = blend if rewards[0] >= rewards[1:].mean() - PRICE else elite[0]
        return favorite

    def _best_designs(self, share: float) -> Floats:
        """Return the best of the remembered designs, the very best first."""
        worth = self._worth(self._model.mean, self._features)[:, 0]
        best = np.argsort(-worth, kind="stable")[: math.ceil(share * len(worth))]
        rows: Floats = self._history["design"][best]
        return rows

    def _simplified(self, row: Floats) -> Floats:
        """Undo one change after another, the least useful first, while it is not worth its price.

        No feature may leave the span of the good designs. Beyond it the model only guesses, and
        takes a number that was never low for one that does not matter.
        """
        good = self._designs.features(np.vstack([row, self._best_designs(2 * ELITE)]))
        low, high = good.min(axis=0), good.max(axis=0)
        while True:
            rows = np.vstack([row, self._designs.undone(row)])
            features = self._designs.features(rows)
            worth = self._worth(self._model.mean, features)[:, 0]
            prices = self._price(features)
            known = ((low <= features) & (features <= high)).all(axis=1)
            cheaper = prices < prices[0] - PRICE / 8  # by more than rounding, so that this ends
            choice = np.where(known & cheaper, worth, -np.inf).argmax()
            if not choice or worth[choice] < worth[0]:
                return row
            row = rows[choice]

    def _worth(self, reward: Callable[[Floats], Floats], features: Floats) -> Floats:
        """Return reward(x) less the price of x's changes, with a row for each design."""
        rewards = reward(features).reshape(len(features), -1)
        return rewards - self._price(features)[:, None]

    def _price(self, features: Floats) -> Floats:
        price: Floats = (features != 0) @ self._prices
        return price

    def _fit(self, steps: int) -> None:
        """Take some steps with the model's parameters, and make the model that has them."""
        history, numbers = self._history, self._designs.numbers
        (first, second), end = self._designs.orders.pairs, len(self.space.task.behaviors)
        self._features = self._designs.features(history["design"])
        # A layer that moves, leaves or comes in changes several pairs.
        dearness = min(NUMBERS_PRICE / max(numbers * self.space.episodes, 1), DEAREST)
        dearness *= bool(self._opening)
        self._prices = np.concatenate(
            [np.full(numbers, PRICE + dearness), PRICE * np.where(second == end, 1.0, 0.25)]
        )
        counts = [numbers, len(first)]
        pair_fall = 0.0 if self._from_scratch or self._opening else PAIR_FALL
        prior = Prior(
            relevance=np.repeat([NUMBERS_RELEVANCE / max(numbers, 1), PAIR_RELEVANCE], counts),
            fall=np.repeat([NUMBER_FALL, pair_fall], counts),
        )
        data = Data(self._features, tamed(history["gap"]), history["round"], history["starts"])
        own = len(EXPECTED) + numbers
        used = np.concatenate([np.arange(own), own + first * (end + 1) + second])
        for _ in range(steps):
            self._fitted[used] = Model(data, prior, self._fitted[used]).refitted()
        self._model = Model(data, prior, self._fitted[used])
