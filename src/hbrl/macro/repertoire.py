"""An adult's macro actions: those frozen after childhood, and last, one that starts blank."""

import numpy as np

from hbrl.core.lanes import Lanes, Rows, Words, zeros
from hbrl.core.lanes_random import Dice
from hbrl.macro.actor_critic import explore, intend
from hbrl.macro.decision import Action, Decision


def new_repertoire(macro_actions: Rows) -> Rows:
    """Add a blank actor to the learned ones, which have shape (macro actions, 2, inputs, lives)."""
    repertoire = zeros(len(macro_actions) + 1, *macro_actions.shape[1:])
    repertoire[:-1] = macro_actions
    return repertoire


def delegate(repertoire: Rows, macro: Words, preference: Lanes, x: Rows, dice: Dice) -> Decision:
    """Let the picked macro action act. Only the last one acts with noise."""
    last = len(repertoire) - 1
    intended = intend(repertoire[last], x)
    action = explore(intended, dice)
    for k in range(last):
        frozen = intend(repertoire[k], x)
        intended = _if_picked(macro, k, frozen, intended)
        action = _if_picked(macro, k, frozen, action)
    return Decision(macro, preference, intended, action)


def _if_picked(macro: Words, k: int, picked: Action, otherwise: Action) -> Action:
    return Action(
        np.where(macro == k, picked.turn, otherwise.turn),
        np.where(macro == k, picked.speed, otherwise.speed),
    )
