"""The child: an actor-critic that learns one macro action from one evolved reward, a reinforcer."""

from typing import NamedTuple

import numpy as np

from hbrl.core.lanes import Lanes, Rows, Words, zeros
from hbrl.core.lanes_math import Dice
from hbrl.macro import actor_critic
from hbrl.macro.actor_critic import Memory, unit
from hbrl.macro.mind import MacroDecision, Mind, Pupil, carry_on


def reinforce(genes: Rows, x: Rows, last_speed: Lanes) -> Lanes:
    """Return R = σ(genes·x_t)·speed_{t−1}, so that a pleasant view pays only while moving."""
    return unit(genes, x) * last_speed


class Child(NamedTuple):
    """A child's weights."""

    actor: Rows
    """The macro action, shape (2, inputs, lives)."""
    evaluator: Rows
    """Shape (inputs, lives)."""


def act(child: Child, x: Rows, dice: Dice) -> MacroDecision:
    """Act on the actor's outputs, with noise."""
    intended = actor_critic.intend(child.actor, x)
    none = dice.key & 0
    return MacroDecision(
        none, none.astype(np.float32), intended, actor_critic.explore(intended, dice)
    )


def learn(child: Child, last: Memory, x: Rows, decision: MacroDecision, reward: Lanes) -> Memory:
    """Teach the evaluator and the actor with the surprise at this cycle."""
    v = actor_critic.unit(child.evaluator, x)
    s = actor_critic.surprise(reward, v, last.v)
    actor_critic.teach_evaluator(child.evaluator, s, last.v, last.x)
    actor_critic.teach_actor(child.actor, s, last.decision.action, last.decision.intended, last.x)
    return Memory(x, v, decision)


CHILD = Mind(act, learn, carry_on)


def new_child(inputs: int, key: Words) -> Pupil:
    """Return a child for each key, with all weights 0."""
    lives = len(key)
    weights = Child(zeros(2, inputs, lives), zeros(inputs, lives))
    return Pupil(CHILD, weights, actor_critic.blank_memory(inputs, lives), key)
