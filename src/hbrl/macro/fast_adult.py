"""A faster adult than the paper's: it commits to a macro action for a stretch, and rates it.

A macro action picked for one cycle hardly moves the robot, so its worth drowns in noise. One that
is kept for a lap or two shows it plainly. Nothing tells this adult when the task changes: the
rating of its favourite falls, and another gets its turn.
"""

from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Lanes, Rows, Words, zeros
from hbrl.core.lanes_math import Dice
from hbrl.macro.adult import delegate, new_repertoire
from hbrl.macro.mind import MacroDecision, Mind, Pupil, carry_on

STRETCH_REWARD = 3.0
"""A stretch is long enough to earn this much at par."""
TRUST = 0.5
HOPE = 0.4
RECOVERY = 0.2


class FastAdult(NamedTuple):
    """A fast adult's weights."""

    repertoire: Rows
    """Shape (macro actions, 2, inputs, lives). The last stays blank, and so wanders."""
    ratings: Rows
    """Each macro action's rate of reward as a share of par, shape (macro actions, lives)."""
    stretch: int
    """Cycles for which it commits."""


class Stretch(NamedTuple):
    """The stretch so far."""

    cycles: int
    reward: Lanes


def act(adult: FastAdult, x: Rows, dice: Dice) -> MacroDecision:
    """Let the best-rated macro action act; of equals, the first."""
    macro, best = dice.key & 0, adult.ratings[0]
    for k in range(1, len(adult.ratings)):
        macro = np.where(adult.ratings[k] > best, k, macro)
        best = np.maximum(adult.ratings[k], best)
    return delegate(adult.repertoire, macro, best, x, dice)


def rate(ratings: Rows, macro: Words, earned: Lanes) -> None:
    """Move the active rating by 0.5·(earned − r), and each idle one by 0.2·(0.4 − r).

    So whatever earns less than 0.4 of par sooner or later makes way for an idle macro action.
    """
    for k in range(len(ratings)):
        r = ratings[k]
        ratings[k] = r + np.where(macro == k, TRUST * (earned - r), RECOVERY * (HOPE - r))


def learn(
    adult: FastAdult, last: Stretch, x: Rows, decision: MacroDecision, reward: Lanes
) -> Stretch:
    """Add up the reward, and rate the macro actions when the stretch ends."""
    total = last.reward + reward
    if last.cycles + 1 < adult.stretch:
        return Stretch(last.cycles + 1, total)
    rate(adult.ratings, decision.macro, total / STRETCH_REWARD)
    return Stretch(0, 0.0 * total)


FAST_ADULT = Mind(act, learn, carry_on)


def new_fast_adult(macro_actions: Rows, key: Words, par: float) -> Pupil:
    """Return a fast adult for each key; `par` is a good macro action's reward in a cycle."""
    ratings = zeros(len(macro_actions) + 1, len(key))
    weights = FastAdult(new_repertoire(macro_actions), ratings, round(STRETCH_REWARD / par))
    return Pupil(FAST_ADULT, weights, Stretch(0, zeros(len(key))), key)
