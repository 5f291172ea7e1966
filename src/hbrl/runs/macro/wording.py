"""Reinforcers and an adult's preferences in words."""

from collections.abc import Mapping, Sequence

import numpy as np

from hbrl.core.arrays import Floats

MOST_CAUSES = 2
"""How many of the adult's weights are put into words for one skill."""


def rewarded_for(
    change: Mapping[str, float],
    distance: Mapping[str, float],
    command: Mapping[str, float],
    reward: float,
    centres: Mapping[str, float],
) -> str:
    """Word a reinforcer, with the size of each gene after it."""
    terms = [(f"{name} {'rising' if x > 0 else 'falling'}", x) for name, x in change.items()]
    terms += [
        (f"{name} {'leaving' if x > 0 else 'nearing'} {centres[name]:.3g}", x)
        for name, x in distance.items()
    ]
    terms += [(f"a {'high' if x > 0 else 'low'} {name} command", x) for name, x in command.items()]
    terms += [(f"the task's {'reward' if reward > 0 else 'penalties'}", reward)]
    return ", ".join(f"{words} ({abs(gene):.2g})" for words, gene in terms if gene) or "nothing"


def favoured_when(preferences: Floats, skill: int, features: Sequence[str]) -> str:
    """Name the features that most raise the adult's preference for a skill above the others'."""
    lead = (preferences[skill] - preferences.mean(axis=0))[:-1].reshape(-1, 2)
    above, below = lead.T
    causes = {
        "is high": above - below,
        "is low": below - above,
        "is far from its centre": above + below,
        "is near its centre": -above - below,
    }
    strengths = np.array(list(causes.values()))
    strongest = np.argsort(-strengths.max(axis=0), kind="stable")[:MOST_CAUSES]
    return " or ".join(
        f"{features[i]} {list(causes)[strengths[:, i].argmax()]}"
        for i in strongest
        if strengths[:, i].max() > max(0.5 * strengths.max(), 0.0)
    )
