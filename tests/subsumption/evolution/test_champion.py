import numpy as np

from hbrl.subsumption.evolution.champion import Team, defended, is_same, layers_of, padded

START = Team(np.array([-1, -1, -1]), padded([0, 1, 2, 3], 5))
NOISE = np.random.default_rng(0).normal(size=(2, 32))


def test_luck_wins_no_crown():
    lucky = START._replace(choices=np.array([1, -1, -1]))
    noise = NOISE - NOISE.mean(axis=1, keepdims=True)

    def rewards(team):
        return noise[1] + 0.3 if team is lucky else noise[0]

    assert is_same(defended(START, lucky, START, rewards), START)


def test_a_winner_keeps_only_the_differences_that_earn():
    def rewards(team):
        layers = layers_of(team.structure)
        return NOISE[0] + (team.choices[1] == 0) + (layers.index(3) < layers.index(2))

    winner = defended(START, Team(np.array([1, 0, 1]), padded([0, 4, 3, 2], 5)), START, rewards)
    assert (winner.choices.tolist(), layers_of(winner.structure)) == ([-1, 0, -1], (0, 1, 3, 2))
