"""An adult's macro actions, and the paper's adult, which picks one of them anew in each cycle."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.lanes import Lanes, Rows, Words, zeros
from hbrl.core.lanes_math import Dice, uniform
from hbrl.macro import actor_critic
from hbrl.macro.actor_critic import Memory, explore, intend
from hbrl.macro.mind import Action, MacroDecision, Mind, Pupil


def new_repertoire(macro_actions: Rows) -> Rows:
    """Add a blank actor to the learned ones, which have shape (macro actions, 2, inputs, lives)."""
    repertoire = zeros(len(macro_actions) + 1, *macro_actions.shape[1:])
    repertoire[:-1] = macro_actions
    return repertoire


def delegate(
    repertoire: Rows, macro: Words, preference: Lanes, x: Rows, dice: Dice
) -> MacroDecision:
    """Let the picked macro action act. Only the last one acts with noise."""
    last = len(repertoire) - 1
    intended = Action(preference, preference)  # each life's is replaced below
    for k in range(last + 1):
        if np.any(macro == k):
            intended = _choose(macro == k, intend(repertoire[k], x), intended)
    action = intended
    if np.any(macro == last):
        action = _choose(macro == last, explore(intended, dice), intended)
    return MacroDecision(macro, preference, intended, action)


def _choose(picked: NDArray[np.bool_], action: Action, otherwise: Action) -> Action:
    return Action(
        np.where(picked, action.turn, otherwise.turn),
        np.where(picked, action.speed, otherwise.speed),
    )


class Adult(NamedTuple):
    """An adult's weights."""

    repertoire: Rows
    """Shape (macro actions, 2, inputs, lives). The last is the trainable macro action."""
    macro_actor: Rows
    """One unit for each macro action, shape (macro actions, inputs, lives)."""
    evaluator: Rows
    """The macro critic's, shape (inputs, lives)."""


def pick(macro_actor: Rows, x: Rows, dice: Dice) -> tuple[Words, Lanes]:
    """Return a macro action k, picked with probability m_k/Σm, and its m_k.

    Each k in turn takes over with probability m_k/(m_0 + … + m_k), which comes to the same.
    """
    macro = dice.key & 0
    total = preference = actor_critic.unit(macro_actor[0], x)
    for k in range(1, len(macro_actor)):
        m = actor_critic.unit(macro_actor[k], x)
        total = total + m
        takes_over = uniform(dice, 1 + k) * total < m
        macro, preference = np.where(takes_over, k, macro), np.where(takes_over, m, preference)
    return macro, preference


def act(adult: Adult, x: Rows, dice: Dice) -> MacroDecision:
    """Pick a macro action, and let it act."""
    macro, preference = pick(adult.macro_actor, x, dice)
    return delegate(adult.repertoire, macro, preference, x, dice)


def teach_macro_actor(macro_actor: Rows, s: Lanes, last: Memory) -> None:
    """Add 0.1·S·m(1 − m)·x to the unit that was picked: the paper's equation 5."""
    for k in range(len(macro_actor)):
        picked = last.decision.macro == k
        if np.any(picked):
            own = np.where(picked, s, 0.0)
            actor_critic.teach_unit(macro_actor[k], own, last.decision.preference, last.x)


def learn(adult: Adult, last: Memory, x: Rows, decision: MacroDecision, reward: Lanes) -> Memory:
    """Teach the evaluator, the macro actor and the trainable macro action with the surprise.

    The last learns only after it was picked, because the frozen ones have a − o = 0.
    """
    v = actor_critic.unit(adult.evaluator, x)
    s = actor_critic.surprise(reward, v, last.v)
    actor_critic.teach_evaluator(adult.evaluator, s, last.v, last.x)
    teach_macro_actor(adult.macro_actor, s, last)
    if np.any(last.decision.macro == len(adult.repertoire) - 1):
        a, o = last.decision.action, last.decision.intended
        actor_critic.teach_actor(adult.repertoire[-1], s, a, o, last.x)
    return Memory(x, v, decision)


def start_afresh(adult: Adult, last: Memory) -> None:
    """Forget all that was learned as an adult, and the previous cycle."""
    for rows in (adult.repertoire[-1, 0], adult.repertoire[-1, 1], adult.evaluator, last.x):
        _clear(rows)
    for k in range(len(adult.macro_actor)):
        _clear(adult.macro_actor[k])


def _clear(rows: Rows) -> None:
    for i in range(len(rows)):
        rows[i] = rows[i] - rows[i]


ADULT = Mind(act, learn, start_afresh)


def new_adult(macro_actions: Rows, key: Words, par: float) -> Pupil:
    """Return an adult for each key. It has no use for `par`, the reward to expect in a cycle."""
    count, _, inputs, lives = macro_actions.shape
    weights = Adult(
        new_repertoire(macro_actions), zeros(count + 1, inputs, lives), zeros(inputs, lives)
    )
    return Pupil(ADULT, weights, actor_critic.blank_memory(inputs, lives), key)
