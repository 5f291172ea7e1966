"""An adult's macro actions: those frozen after childhood, and last, one that starts blank."""

import numpy as np
from numpy.typing import NDArray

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
    intended = Action(preference, preference)  # each life's is replaced below
    for k in range(last + 1):
        if np.any(macro == k):
            intended = _choose(macro == k, intend(repertoire[k], x), intended)
    action = intended
    if np.any(macro == last):
        action = _choose(macro == last, explore(intended, dice), intended)
    return Decision(macro, preference, intended, action)


def _choose(picked: NDArray[np.bool_], action: Action, otherwise: Action) -> Action:
    return Action(
        np.where(picked, action.turn, otherwise.turn),
        np.where(picked, action.speed, otherwise.speed),
    )
